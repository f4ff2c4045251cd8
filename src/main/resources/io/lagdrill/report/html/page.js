// Draws the charts and heat maps of a page from the JSON of Charts and HeatMap, and refreshes a live page.
(() => {
  'use strict';
  const COLOURS = ['#1f66c1', '#d9730d', '#1d8a6b', '#8e4ec6', '#c2366b', '#0e8fab', '#85751b', '#73513c'];
  const GREY = '#5b6675';
  const PHASES = {warmup: '#f2f4f7', steady: '#edf3fc', backlog: '#fdf4e6', recovery: '#ebf7f0', search: '#ebf7f0'};
  const MARKS = {
    step: ['▼', '#1d8a6b'], guard: ['◆', '#b26a00'], breaker: ['■', '#b3261e'],
    rebalance: ['●', '#8e4ec6'], fault: ['▲', '#b3261e'], note: ['○', GREY],
  };
  const FONT = 'px system-ui, sans-serif';
  const GUTTER = 64;
  const RIGHT_GUTTER = 52;
  const PRINT_WIDTH = 690;
  const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 43200, 86400];
  const SHORT_STEPS = [1e-5, 1e-4, 1e-3, 1e-2, 1e-1].flatMap(step => [step, 2 * step, 5 * step]);
  const DAY_STEPS = [2, 5, 10, 30, 100, 365].map(days => days * 86400);
  const BYTE_STEPS = Array.from({length: 55}, (_, power) => 2 ** power);
  const WHOLE_STEPS = Array.from({length: 17}, (_, power) => 10 ** power).flatMap(step => [step, 2 * step, 5 * step]);
  const STEPS = {
    SECONDS: [...SHORT_STEPS, ...TIME_STEPS, ...DAY_STEPS], BYTES: BYTE_STEPS, BYTE_RATE: BYTE_STEPS, COUNT: WHOLE_STEPS,
  };
  let plots = [];

  const digits = value => String(Number(value.toPrecision(3)));
  function scaled(value, base, suffixes) {
    let step = 0;
    for (; Math.abs(value) >= base && step < suffixes.length - 1; step++) value /= base;
    return digits(value) + suffixes[step];
  }
  function seconds(value) {
    if (value !== 0 && value < 1) return digits(value * 1000) + 'ms';
    if (value < 60) return digits(value) + 's';
    const [whole, large, small] = value < 3600 ? [Math.round(value), 'm', 's'] : [Math.round(value / 60), 'h', 'm'];
    return Math.floor(whole / 60) + large + (whole % 60 ? whole % 60 + small : '');
  }
  const count = value => scaled(value, 1000, ['', 'k', 'M', 'G', 'T']);
  const bytes = value => scaled(value, 1024, ['B', 'KB', 'MB', 'GB', 'TB']);
  const FORMATS = {
    COUNT: count, NUMBER: count, BYTES: bytes, SECONDS: seconds,
    RATE: value => count(value) + '/s',
    BYTE_RATE: value => bytes(value) + '/s',
    SHARE: value => digits(value * 100) + '%',
  };
  const format = (unit, value) => value == null ? '' : FORMATS[unit](value);

  function add(parent, tag, className, text) {
    const child = parent.appendChild(document.createElement(tag));
    child.className = className;
    child.textContent = text ?? '';
    return child;
  }
  function caption(figure, title, note) {
    const line = add(figure, 'figcaption', '');
    add(line, 'b', '', title);
    add(line, 'span', 'note', note);
  }
  function axis(unit, more) {
    return {
      stroke: GREY, font: 11 + FONT, ticks: {show: false}, grid: {stroke: '#1c243012', width: 1},
      values: (_, splits) => splits.map(split => format(unit, split)),
      ...(STEPS[unit] && {incrs: STEPS[unit]}), ...more,
    };
  }

  /** Runs a painter with the canvas in CSS pixels, at the top left of the plotting area. */
  function paint(plot, painter) {
    const ratio = uPlot.pxRatio, ctx = plot.ctx;
    ctx.save();
    ctx.setTransform(ratio, 0, 0, ratio, plot.bbox.left, plot.bbox.top);
    Object.assign(ctx, {font: 11 + FONT, textAlign: 'left', textBaseline: 'alphabetic', lineWidth: 1});
    painter(ctx, plot.bbox.width / ratio, plot.bbox.height / ratio);
    ctx.restore();
  }
  function stroke(ctx, colour, dash, x0, y0, x1, y1) {
    ctx.strokeStyle = colour;
    ctx.setLineDash(dash);
    ctx.beginPath();
    ctx.moveTo(x0, y0);
    ctx.lineTo(x1, y1);
    ctx.stroke();
  }
  function shade(plot, spans, labelled) {
    paint(plot, (ctx, width, height) => spans.forEach(span => {
      const [from, to] = [span.from, span.to].map(at => Math.min(width, Math.max(0, plot.valToPos(at, 'x'))));
      ctx.fillStyle = PHASES[span.kind] ?? '#b3261e18';
      ctx.fillRect(from, 0, to - from, height);
      ctx.fillStyle = GREY;
      if (labelled && ctx.measureText(span.label).width < to - from - 4) ctx.fillText(span.label, from + 2, -18);
    }));
  }
  function annotate(plot, marks, limits, labelled) {
    paint(plot, (ctx, width, height) => {
      limits.forEach(limit => {
        const y = plot.valToPos(limit.value, 'y');
        if (y < 0) return;
        stroke(ctx, '#b3261e', [5, 4], 0, y, width, y);
        ctx.fillStyle = '#b3261e';
        ctx.fillText(limit.label, 4, y < 14 ? y + 12 : y - 4);
      });
      ctx.textAlign = 'center';
      marks.forEach(mark => {
        const x = plot.valToPos(mark.at, 'x'), [glyph, colour] = MARKS[mark.type];
        if (x < 0 || x > width + 1) return;
        if (marks.length <= 60) stroke(ctx, colour + '55', [2, 3], x, 0, x, height);
        ctx.fillStyle = colour;
        if (labelled) ctx.fillText(glyph, x, -3);
      });
    });
  }

  function drawChart(figure, group, chart, shared) {
    const data = [group.x], bands = [];
    const series = [{label: group.xLabel, value: (_, value) => format(group.xUnit, value)}];
    const labelled = shared.plots.length === 0 && group.spans.length + group.marks.length > 0;
    const isRight = line => line.unit !== chart.unit;
    const right = chart.lines.find(isRight)?.unit;
    chart.lines.forEach(line => {
      const colour = line.colour < 0 ? GREY : COLOURS[line.colour % COLOURS.length];
      const solid = line.style === 'SOLID' || line.style === 'JOINED_DOTS';
      data.push(line.values);
      series.push({
        label: line.label + (isRight(line) ? ' (right axis)' : ''), stroke: colour, scale: isRight(line) ? 'right' : 'y',
        width: solid ? 1.75 : 1.25, dash: solid ? undefined : [4, 3],
        points: line.style.endsWith('DOTS') ? {show: true, size: 9, fill: colour} : {show: false},
        ...(line.style === 'DOTS' && {paths: () => null}),
        value: (_, value) => format(line.unit, value),
      });
      if (!line.low) return;
      bands.push({series: [data.length, data.length + 1], fill: colour + '22'});
      data.push(line.high, line.low);
      series.push(...[0, 1].map(() => ({class: 'edge', stroke: 'transparent', points: {show: false}, auto: false})));
    });
    // A limit far above the curves would flatten them, so it is left off the chart.
    const top = (unit, limits) => (_, min, max) => {
      const highest = Math.max(max ?? 0, ...limits.map(limit => limit.value).filter(value => value <= 4 * max));
      return [0, unit === 'SHARE' ? Math.max(1, highest) : unit === 'COUNT' ? Math.max(4, highest * 1.08) : highest * 1.08 || 1];
    };
    const plot = new uPlot({
      width: shared.width, height: (chart.tall ? 230 : 140) + (labelled ? 22 : 0), series, bands,
      padding: [labelled ? 30 : 8, right ? 0 : RIGHT_GUTTER, 0, 0],
      scales: {x: {time: false}, y: {range: top(chart.unit, chart.limits)}, right: {range: top(right, [])}},
      axes: [
        axis(group.xUnit, {size: 24, space: 70}),
        axis(chart.unit, {size: GUTTER, space: 26}),
        ...(right ? [axis(right, {scale: 'right', side: 1, size: RIGHT_GUTTER, space: 26, grid: {show: false}})] : []),
      ],
      cursor: {y: false, points: {show: false}, sync: {key: shared.key}},
      legend: {markers: {dash: (_, index) => series[index].dash ? 'dashed' : 'solid'}},
      hooks: {
        drawClear: [plot => shade(plot, group.spans, labelled)],
        draw: [plot => annotate(plot, group.marks, chart.limits, labelled)],
        setCursor: [plot => {
          const near = group.marks.filter(mark => Math.abs(plot.valToPos(mark.at, 'x') - plot.cursor.left) < 5);
          plot.over.title = near.slice(0, 8).map(mark => seconds(mark.at) + '  ' + mark.text).join('\n');
        }],
      },
    }, data, figure);
    figure.querySelectorAll('.edge').forEach(row => row.remove());
    shared.plots.push(plot);
  }

  function drawCharts(section, width, key) {
    const group = JSON.parse(section.dataset.charts);
    const shared = {width, key, plots: []};
    const types = Object.keys(MARKS).filter(type => group.marks.some(mark => mark.type === type));
    const legend = add(section, 'div', 'key');
    types.forEach(type => add(legend, 'span', '', MARKS[type][0] + ' ' + type).style.color = MARKS[type][1]);
    group.charts.forEach(chart => {
      const figure = add(section, 'figure', chart.lines.length ? '' : 'absent');
      caption(figure, chart.title, chart.note);
      if (chart.lines.length) drawChart(figure, group, chart, shared);
    });
    plots.push(...shared.plots);
  }

  function drawHeat(figure, width) {
    const heat = JSON.parse(figure.dataset.heat);
    caption(figure, heat.title, heat.note);
    const rowHeight = Math.max(3, Math.min(14, Math.floor(280 / heat.rows.length)));
    const height = rowHeight * heat.rows.length, left = Math.min(120, width / 4), span = width - left - RIGHT_GUTTER;
    const canvas = add(figure, 'canvas', ''), readout = add(figure, 'div', 'readout muted');
    Object.assign(canvas, {width: width * devicePixelRatio, height: (height + 26) * devicePixelRatio});
    canvas.style.width = width + 'px';
    const ctx = canvas.getContext('2d'), end = heat.times.at(-1);
    const highest = Math.max(1, ...heat.rows.map(row => Math.max(...row.lags)));
    const x = column => column < 0 ? left : Math.round(left + heat.times[column] / end * span);
    ctx.scale(devicePixelRatio, devicePixelRatio);
    ctx.translate(0, 6);
    Object.assign(ctx, {font: 11 + FONT, textAlign: 'right', textBaseline: 'middle'});
    heat.rows.forEach((row, index) => {
      row.lags.forEach((lag, column) => {
        ctx.fillStyle = lag == null ? '#fff' : `hsl(214 72% ${97 - 70 * lag / highest}%)`;
        ctx.fillRect(x(column - 1), index * rowHeight, x(column) - x(column - 1), rowHeight - (rowHeight > 6 ? 1 : 0));
      });
      ctx.fillStyle = GREY;
      if (index % Math.ceil(13 / rowHeight) === 0) ctx.fillText(row.label, left - 6, (index + 0.5) * rowHeight, left - 8);
    });
    ctx.textAlign = 'center';
    const step = STEPS.SECONDS.find(step => step >= 1 && step / end * span >= 70) ?? end;
    for (let at = 0; at <= end; at += step) ctx.fillText(seconds(at), left + at / end * span, height + 12);
    canvas.onmousemove = event => {
      const row = heat.rows[Math.floor((event.offsetY - 6) / rowHeight)];
      const column = heat.times.findIndex((_, at) => x(at) >= event.offsetX);
      readout.textContent = row && column >= 0
        ? `${row.label} at ${seconds(heat.times[column])}: lag ${format('COUNT', row.lags[column]) || 'unknown'}` : '';
    };
  }

  function draw(fixedWidth) {
    const scrolled = scrollY;
    plots.forEach(plot => plot.destroy());
    plots = [];
    document.querySelectorAll('[data-charts], [data-heat]').forEach((element, index) => {
      element.replaceChildren();
      (element.dataset.charts ? drawCharts : drawHeat)(element, fixedWidth ?? element.clientWidth, 'charts' + index);
    });
    scrollTo(scrollX, scrolled);
  }

  async function refresh() {
    const shown = document.querySelector('main');
    try {
      const response = await fetch(location.pathname, {cache: 'no-store'});
      const fresh = new DOMParser().parseFromString(await response.text(), 'text/html').querySelector('main');
      if (fresh) {
        const open = [...shown.querySelectorAll('details[open] summary')].map(summary => summary.textContent);
        fresh.querySelectorAll('details').forEach(one => one.open = open.includes(one.firstChild.textContent));
        fresh.style.minHeight = shown.offsetHeight + 'px';
        shown.replaceWith(fresh);
        draw();
        fresh.style.minHeight = '';
      }
      setTimeout(refresh, 2000);
    } catch (error) {
      const banner = shown.querySelector('.banner');
      banner.className = 'banner MUTED';
      banner.querySelector('strong').textContent = 'no contact';
      banner.querySelector('p').textContent = 'lagdrill no longer answers. If the run is over, its verdict is in report.html.';
      setTimeout(refresh, 10000);
    }
  }

  let drawnAt = innerWidth;
  draw();
  addEventListener('resize', () => {
    if (innerWidth !== drawnAt && !matchMedia('print').matches) draw();
    drawnAt = innerWidth;
  });
  addEventListener('beforeprint', () => {
    document.querySelectorAll('details').forEach(one => one.open = true);
    draw(PRINT_WIDTH);
  });
  addEventListener('afterprint', () => draw());
  if ('live' in document.querySelector('main').dataset) setTimeout(refresh, 2000);
})();
