"""Makes a record of a round that the engine has played, from its seats' rows and its moves' rows."""

from ..engine import transcript as column
from ..formats.records import WrittenRound
from ..jobs.jobs import Job
from ..lab.rows import Rows, move_of


def written_round(job: Job, seats: Rows, moves: Rows) -> WrittenRound:
    game, number, leader = (seats[0][index] for index in (column.GAME, column.ROUND, column.LEADER))
    dealt, laid, scores = ([row[index] for row in seats] for index in (column.HAND, column.JOKERS, column.POINTS))
    players = [job.bots[row[column.BOT]].label for row in seats]
    made = [(row[column.SEAT], move_of(row)) for row in moves]
    notes = list(map(column.note_of, seats)), list(map(column.note_of, moves))
    return WrittenRound(game, number, leader, players, dealt, laid, made, scores, job.rules, *notes)
