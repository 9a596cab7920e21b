// Drops the second of two quick taps, which would act on whatever the first has put in its place.

const DOUBLE_TAP = 350; // milliseconds
const FINGER = 30; // pixels
// Two quick taps within one of these are both meant, as for a pair of 7s.
const REPEATABLE = ".deck, .hand, .counts, .stepper, label, summary";
let last = { timeStamp: -Infinity };

function dropIfSecond(event) {
  const { timeStamp, code, pageX = 0, pageY = 0 } = event;
  const block = event.target.closest(code === "KeyP" ? "label" : REPEATABLE);
  const within = block && `${block.className} ${Boolean(block.closest("dialog"))}`; // it may be drawn anew
  const quick = event.repeat || timeStamp - last.timeStamp < DOUBLE_TAP;
  const samePlace = code === last.code && Math.hypot(pageX - last.pageX, pageY - last.pageY) < FINGER;
  const second = event.detail === 2 || (quick && samePlace);
  if (second && (!within || within !== last.within)) {
    event.preventDefault();
    event.stopImmediatePropagation();
  } else last = { timeStamp, code, pageX, pageY, within };
}

// A click without a `detail` comes from a key, and Enter and P are the keys that move a game on.
addEventListener("click", (event) => event.detail && dropIfSecond(event), true);
addEventListener("keydown", (event) => (event.key === "Enter" || event.code === "KeyP") && dropIfSecond(event), true);
