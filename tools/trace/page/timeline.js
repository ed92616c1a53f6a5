// The slider, over a small picture of the whole run: time across, lanes down.
'use strict';

const MOST_COLUMNS = 4096;

function drawOverview() {
  const canvas = byId('overview'), style = getComputedStyle(canvas), context = canvas.getContext('2d');
  const colours = Object.fromEntries(
    ['active', 'guarded', 'waiting', 'folded'].map(state => [state, style.getPropertyValue(`--${state}`)]));
  canvas.width = Math.min(rows.length, MOST_COLUMNS);
  canvas.height = trace.lanes;
  for (let column = 0; column < canvas.width; column++) {
    const row = rows[Math.floor(column * rows.length / canvas.width)];
    for (const lane of lanesOf(~row.gone)) {
      context.fillStyle = colours[laneState(row, lane)];
      context.fillRect(column, lane, 1, 1);
    }
  }
}

class Timeline {
  constructor(goTo) {
    this.slider = byId('slider');
    this.slider.max = lastMoment;
    this.slider.style.setProperty('--moments', rows.length);
    this.slider.addEventListener('input', () => goTo(this.slider.valueAsNumber));
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawOverview);
    drawOverview();
  }

  show(moment) {
    const row = rows[moment], loop = row.kind === 'step' && row.loops.at(-1);
    const pass = loop ? `, pass ${numeral(loop.pass)} of ${numeral(loop.passes)}` : '';
    const text = row.kind === 'end' ? 'the end' : `step ${numeral(row.step)} of ${numeral(trace.steps)}${pass}`;
    this.slider.value = moment;
    this.slider.setAttribute('aria-valuetext', text);
    byId('clock').textContent = text;
  }
}
