// How fast ONDA can go in plain C: four greedy players under the default rules, with nothing checked or recorded.
// Usage: baseline ROUNDS. Prints JSON.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

// A hand is four 16-bit lanes with value v at bit v: suit a once, a twice, b once, b twice.
typedef uint64_t Hand;
typedef uint32_t Values;
typedef int Card;  // 2 * value + suit

enum { ANY_SUIT = -1, EVERY_VALUE = 0xfffe };
static const int BOMB_IS_RUN[] = {1, 0, 1, 0, 1, 0}, BOMB_LENGTH[] = {2, 2, 3, 3, 4, 4};
static uint64_t random_state = 1;

static inline uint64_t random_word(void) {  // SplitMix64
  uint64_t word = random_state += 0x9e3779b97f4a7c15;
  word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
  word = (word ^ word >> 27) * 0x94d049bb133111eb;
  return word ^ word >> 31;
}

static inline Values lane(Hand hand, int index) { return (Values)(hand >> 16 * index) & 0xffff; }
static inline Values held(Hand hand) { return lane(hand, 0) | lane(hand, 2); }
static inline Hand bit(Card card) { return 1ull << ((card >> 1) + 32 * (card & 1)); }
static inline Hand with(Hand hand, Card card) { return hand | bit(card) | (hand & bit(card)) << 16; }
static inline Hand without(Hand hand, Card card) {
  return hand ^ (hand & bit(card) << 16 ? bit(card) << 16 : bit(card));
}

static inline Values runs(Values values, int length) {
  Values lows = values;
  for (int step = 1; step < length; step++) lows &= values >> step;
  return lows;
}

static inline Values sets(Hand hand, int length) {
  Values a = lane(hand, 0), aa = lane(hand, 1), b = lane(hand, 2), bb = lane(hand, 3);
  return length == 1 ? a | b : length == 2 ? aa | bb | (a & b) : length == 3 ? (aa & b) | (bb & a) : aa & bb;
}

static inline Values formations(Hand hand, int is_run, int length) {
  return is_run ? runs(held(hand), length) : sets(hand, length);
}

// The formations that one joker would complete.
static inline Values one_short(Hand hand, int is_run, int length) {
  if (!is_run) return length > 1 ? sets(hand, length - 1) : 0;
  Values whole = 0xffff, gapped = 0;
  for (int step = 0; step < length; step++) {
    gapped = (gapped & held(hand) >> step) | whole;
    whole &= held(hand) >> step;
  }
  return gapped & runs(EVERY_VALUE, length);
}

static inline Values better(int low, int high_tide) { return high_tide ? EVERY_VALUE << low & 0xffff : (1u << low) - 1; }
static inline int weakest(Values lows, int high_tide) { return high_tide ? __builtin_ctz(lows) : 31 - __builtin_clz(lows); }

// Removes those cards of a formation that the hand has, suit a first.
static inline Hand after_playing(Hand hand, int is_run, int length, int low, int suit) {
  for (int step = 0; step < length; step++) {
    int value = low + is_run * step;
    if (held(hand) >> value & 1) hand = without(hand, 2 * value + (suit < 0 ? !(hand >> value & 1) : suit));
  }
  return hand;
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  long rounds = atol(argv[1]), decisions = 0, turns = 0, bombs = 0, lost[4] = {0};
  Card deck[60];
  for (int place = 0; place < 60; place++) deck[place] = 2 + place / 2;
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);

  for (long round = 0; round < rounds; round++) {
    Hand hands[4] = {0};
    Card jokers[4][2];
    int jokers_left[4], high_tide = 1, bomb = 0, seat = 0;
    for (int place = 0; place < 48; place++) {
      int other = place + ((random_word() >> 32) * (60 - place) >> 32);
      Card card = deck[other];
      deck[other] = deck[place], deck[place] = card;
      hands[place & 3] = with(hands[place & 3], card);
    }
    for (int player = 0; player < 4; player++) {
      jokers_left[player] = 2;
      for (int k = 0; k < 2; k++) {
        int value = __builtin_ctz(held(hands[player]));
        jokers[player][k] = 2 * value + !(hands[player] >> value & 1);
        hands[player] = without(hands[player], jokers[player][k]);
      }
    }

    for (;; bomb = bomb == 5 ? 0 : bomb + 1) {  // a trick
      int length = 4, in_trick = 15, turned = 0, bombed = 0;
      Values lows, own_sets, own_runs;
      while (own_sets = sets(hands[seat], length), own_runs = runs(held(hands[seat]), length), !(own_sets | own_runs))
        length--;
      int low = weakest(own_sets | own_runs, high_tide), is_run = !(own_sets >> low & 1);
      hands[seat] = after_playing(hands[seat], is_run, length, low, ANY_SUIT);
      decisions++;

      while (hands[seat]) {
        seat = (seat + 1 + __builtin_ctz((in_trick | in_trick << 4) >> (seat + 1))) & 3;
        if (!(in_trick & (in_trick - 1))) break;
        decisions++;
        Hand hand = hands[seat];

        if ((lows = formations(hand, is_run, length) & better(low, high_tide))) {
          low = weakest(lows, high_tide);
          hands[seat] = after_playing(hand, is_run, length, low, ANY_SUIT);
          continue;
        }
        if (!bombed) {
          int bomb_is_run = BOMB_IS_RUN[bomb], bomb_length = BOMB_LENGTH[bomb], suited = bomb < 3;
          Values in_a = suited ? formations(hand & 0xffffffff, bomb_is_run, bomb_length) : 0;
          lows = suited ? in_a | formations(hand >> 32, bomb_is_run, bomb_length)
                        : formations(hand, bomb_is_run, bomb_length);
          if (lows) {
            low = weakest(lows, high_tide), is_run = bomb_is_run, length = bomb_length, bombed = 1, bombs++;
            hands[seat] = after_playing(hand, is_run, length, low, suited ? !(in_a >> low & 1) : ANY_SUIT);
            continue;
          }
        }
        int take = turned ? jokers_left[seat] : 0;
        while (take < jokers_left[seat] &&
               !(lows = formations(with(hand, jokers[seat][take]), is_run, length) & better(low, !high_tide)))
          take++;
        if (take < jokers_left[seat]) {
          high_tide = !high_tide, turned = 1, turns++, low = weakest(lows, high_tide);
          hands[seat] = after_playing(with(hand, jokers[seat][take]), is_run, length, low, ANY_SUIT);
          jokers[seat][0] = jokers[seat][1 - take], jokers_left[seat]--;
        } else if (jokers_left[seat] && (lows = one_short(hand, is_run, length) & better(low, high_tide))) {
          low = weakest(lows, high_tide);
          hands[seat] = after_playing(hand, is_run, length, low, ANY_SUIT);
          jokers[seat][0] = jokers[seat][1], jokers_left[seat]--;
        } else {
          in_trick ^= 1 << seat;
        }
      }
      if (!hands[seat]) break;
    }
    for (int player = 0; player < 4; player++)
      if (hands[player]) lost[player] += __builtin_popcountll(hands[player]) + jokers_left[player];
  }

  clock_gettime(CLOCK_MONOTONIC, &end);
  double n = rounds, seconds = end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9;
  printf("{\"rounds_per_s\": %.0f, \"decisions\": %.4f, \"turns\": %.4f, \"bombs\": %.4f, "
         "\"lost\": [%.4f, %.4f, %.4f, %.4f]}\n",
         n / seconds, decisions / n, turns / n, bombs / n, lost[0] / n, lost[1] / n, lost[2] / n, lost[3] / n);
}
