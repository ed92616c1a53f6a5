// Holds the current moment, which every view shows and every control moves.
'use strict';

const PLAY_PERIOD_MS = 450, PAGE_ROWS = 20;

let now = 0, player = null;
const picture = new Picture(goTo);
const views = [
  picture, new Timeline(goTo), new Graph(goToNext), new Code(goToNext), {show: showStack}, {show: showStory},
];

function goTo(moment = now) {
  now = Math.max(0, Math.min(lastMoment, moment));
  for (const view of views) view.show(now);
}

// Wraps round at the end.
function goToNext(test) {
  goTo(findMoment(now, 1, test) ?? findMoment(-1, 1, test));
}

function togglePlay() {
  if (player) {
    clearInterval(player);
    player = null;
  } else {
    if (now === lastMoment) goTo(0);
    player = setInterval(() => now < lastMoment ? goTo(now + 1) : togglePlay(), PLAY_PERIOD_MS);
  }
  byId('play').textContent = player ? 'Pause' : 'Play';
}

const actions = [
  {key: 'ArrowLeft', button: 'back', act: () => goTo(now - 1)},
  {key: 'ArrowRight', button: 'forward', act: () => goTo(now + 1)},
  {key: 'ArrowUp', act: () => goTo(picture.momentAfter(-1))},
  {key: 'ArrowDown', act: () => goTo(picture.momentAfter(1))},
  {key: 'PageUp', act: () => goTo(picture.momentAfter(-PAGE_ROWS))},
  {key: 'PageDown', act: () => goTo(picture.momentAfter(PAGE_ROWS))},
  {key: 'Home', act: () => goTo(0)},
  {key: 'End', act: () => goTo(lastMoment)},
  {key: 'p', button: 'previous-event', act: () => goTo(findMoment(now, -1, isEvent))},
  {key: 'n', button: 'next-event', act: () => goTo(findMoment(now, 1, isEvent))},
  {key: 'f', act: () => picture.toggleHere()},
  {key: ' ', button: 'play', act: togglePlay},
  {key: '?', button: 'explain', act: () => byId('help').showModal()},
];

function onKey(event) {
  const pressesButton = event.key === ' ' && event.target instanceof HTMLButtonElement;
  if (event.ctrlKey || event.metaKey || event.altKey || pressesButton || byId('help').open) return;
  const action = actions.find(({key}) => key.toLowerCase() === event.key.toLowerCase());
  if (!action) return;
  event.preventDefault();
  action.act();
}

// A link that ends in #step=N opens at that step; otherwise a fault opens at its last step.
function firstMoment() {
  const step = Number(new URLSearchParams(location.hash.slice(1)).get('step'));
  if (step) return rows.findLastIndex(row => row.step <= step);
  return trace.fault?.in_this_warp ? lastMoment - 1 : 0;
}

function showHeading() {
  const firstThread = 32 * trace.warp;
  document.title = `${trace.kernel} – ptxvm trace`;
  byId('kernel').textContent = trace.kernel;
  byId('launch').textContent = `${trace.file} · warp ${trace.warp} of block (${trace.block}) · ` +
    `threads ${firstThread} to ${firstThread + trace.lanes - 1}`;
  const inUse = trace.steps ? `${Math.round(100 * trace.active_lanes / trace.steps / trace.lanes)}%` : '–';
  const totals = {
    steps: numeral(trace.steps), splits: numeral(trace.splits), joins: numeral(trace.joins), 'lanes in use': inUse,
  };
  for (const [name, value] of Object.entries(totals))
    byId('totals').append(element('div', '', element('dt', '', name), element('dd', '', value)));
}

function showFault({kind, message, in_this_warp: isOurs}) {
  const panel = byId('fault');
  panel.hidden = false;
  panel.querySelector('summary').textContent =
    `The launch ended early (${kind}), in ${isOurs ? 'this' : 'another'} warp`;
  panel.querySelector('pre').textContent = message;
}

showHeading();
showAdvice();
if (trace.fault) showFault(trace.fault);
for (const {button, act} of actions)
  if (button) byId(button).addEventListener('click', act);
document.addEventListener('keydown', onKey);
window.addEventListener('hashchange', () => goTo(firstMoment()));
goTo(firstMoment());
