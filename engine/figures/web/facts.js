// What a run's payload says about one cell or thread, in words.

const WARP = 32;

class Facts {
  constructor(run) {
    this.run = run;
    this.snapshots = [run.initial];
    this.padding = new Set(run.values.padding);
  }

  /** For each slot, the value that it holds after a step; step -1 is the start. */
  held(step) {
    while (this.snapshots.length <= step + 1) {
      const { changed, changedTo } = this.run.steps[this.snapshots.length - 1];
      const cells = [...this.snapshots.at(-1)];
      changed.forEach((slot, index) => (cells[slot] = changedTo[index]));
      this.snapshots.push(cells);
    }
    return this.snapshots[step + 1];
  }

  place(slot) {
    const strip = this.run.strips.findLast((candidate) => candidate.first <= slot);
    const cell = slot - strip.first;
    return { strip, index: strip.indices[cell], bank: strip.banks?.[cell], sector: strip.sectors?.[cell] };
  }

  /** A cell's index in each dimension of its array, as "3, 5". One outside it has only its flat index. */
  subscript({ shape = [], between, length }, index) {
    if (!shape.length || index < 0 || index >= length) return `${index}`;
    const below = (axis) => shape.slice(axis + 1).reduce((cells, side) => cells * side, 1);
    return shape.map((side, axis) => Math.floor(index / below(axis)) % side).join(between);
  }

  indexed(strip, index) {
    const [name, member = ""] = strip.name.split("[]");
    return `${name}[${this.subscript(strip, index)}]${member}`;
  }

  name(slot) {
    const { strip, index } = this.place(slot);
    if (strip.space !== "register") return this.indexed(strip, index);
    const threads = strip.length / strip.perThread;
    const turn = strip.perThread > 1 ? ` in turn ${Math.floor(index / threads)}` : "";
    return `thread ${index % threads}'s ${strip.name}${turn}`;
  }

  /** The value that a spot draws in a slot. */
  valueIn(spot, slot) {
    return spot.instead?.[slot] ?? this.held(spot.step)[slot];
  }

  text(value) {
    return this.run.values.text[value] ?? "?";
  }

  thread(number) {
    const [x, y, z] = this.run.block;
    const position = [number % x, Math.floor(number / x) % y, Math.floor(number / x / y)].slice(
      0,
      z > 1 ? 3 : 2,
    );
    const coordinates = y * z > 1 ? ` (${position.join(", ")})` : "";
    return `thread ${number}${coordinates}, warp ${Math.floor(number / WARP)}, lane ${number % WARP}`;
  }

  /** The moves of a step that go into what a slot holds after it. */
  movesInto(step, slot) {
    const { moves, overwritten } = this.run.steps[step];
    const gone = new Set(overwritten);
    return moves.target.flatMap((target, row) => (target === slot && !gone.has(row) ? [row] : []));
  }

  /** What some moves really read. Of a race, `why` has its kind, and the thread and step of the write. */
  operands(step, rows) {
    const { moves, unusual } = this.run.steps[step];
    const odd = new Map(unusual.map(([row, side, value, why]) => [2 * row + side, { value, why }]));
    return rows
      .flatMap((row) =>
        [moves.left[row], moves.right[row]].map((slot, side) => ({
          slot,
          thread: moves.thread[row],
          value: this.held(step - 1)[slot],
          ...odd.get(2 * row + side),
        })),
      )
      .filter(({ slot, value }) => slot >= 0 && value !== null);
  }

  listed(operands, more = false) {
    const marks = {
      stale: " (stale)",
      overwritten: " (read too late)",
      foreign: " (from outside this block)",
    };
    const names = operands.map(
      ({ slot, value, why }) => `${this.name(slot)} = ${this.text(value)}${marks[why?.[0]] ?? ""}`,
    );
    if (names.length > 4) names.splice(3, Infinity, `${grouped(names.length - 3)} more`);
    return [...names, ...(more ? ["values that are not drawn"] : [])].join(" and ");
  }

  /** How a step made a slot's value, as "9 + 3", where that is as simple. */
  working(step, slot) {
    const { operation, partial, formulas } = this.run.steps[step];
    const numbers = this.operands(step, this.movesInto(step, slot)).map(({ value }) => this.text(value));
    const formula = Object.keys(formulas).find((each) => formulas[each].includes(slot));
    if (formula) return formula.replace(/\{(\d+)\}/g, (_, place) => numbers[place] ?? "?");
    if (numbers.length < 2 || partial.includes(slot)) return "";
    const choice = `${operation}(${numbers.join(", ")})`;
    return (
      { add: numbers.join(" + "), multiply: numbers.join(" × "), max: choice, min: choice }[operation] ?? ""
    );
  }

  warpAt(step, slot) {
    const { thread, left, right, target } = this.run.steps[step].moves;
    const row = [target, right, left].map((column) => column.lastIndexOf(slot)).find((each) => each >= 0);
    return row === undefined ? undefined : Math.floor(thread[row] / WARP);
  }

  /** A line on each read of a slot, in a step, that got another value than the cell is drawn with. */
  oddReads(step, slot) {
    const { moves, unusual } = this.run.steps[step] ?? { unusual: [] };
    return unusual
      .filter(([row, side, value]) => value !== null && [moves.left, moves.right][side][row] === slot)
      .map(([row, , value, [kind, writer, time]]) => {
        const [got, write] = [this.text(value), `thread ${writer} writes in step ${time}`];
        const what = {
          stale: `reads the old value ${got}, not the ${this.text(this.held(step - 1)[slot])} that ${write}`,
          overwritten: `reads it too late, and gets the ${got} that ${write}`,
          foreign: `finds ${got}, written from outside this block`,
          held: `uses ${got}, which it has in a register`,
          unwritten: `finds ${got}, which no thread wrote`,
        }[kind];
        return { value, line: `In step ${step}, thread ${moves.thread[row]} ${what}` };
      });
  }

  describeCell(spot, slot) {
    const { strip, index, bank } = this.place(slot);
    const [step, value] = [spot.step, this.valueIn(spot, slot)];
    const empty = strip.role === "input" ? "not read by this block" : "not written yet";
    const lines = [value >= 0 ? `${this.name(slot)} = ${this.text(value)}` : `${this.name(slot)}: ${empty}`];
    if (this.padding.has(value)) lines.push("This is padding or a constant, not input data");
    if (strip.space !== "register")
      lines.push(`${strip.space} memory${bank === undefined ? "" : `, bank ${bank}`}`);
    if (strip.space !== "register" && strip.rowLength && !strip.shape?.length && index >= 0)
      lines.push(`Row ${Math.floor(index / strip.rowLength)}, column ${index % strip.rowLength}`);
    if (index < 0 || index >= strip.length)
      lines.push(`Out of bounds: the array has ${grouped(strip.length)} cells`);
    if (value !== this.held(step)[slot]) {
      const reads = [...this.oddReads(step, slot), ...this.oddReads(step + 1, slot)];
      return [...lines, reads.find((read) => read.value === value).line];
    }
    const time = this.run.steps.findLastIndex(
      ({ moves }, each) => each <= step && moves.target.includes(slot),
    );
    const rows = time >= 0 ? this.movesInto(time, slot) : [];
    if (rows.length) {
      const { moves, partial, formulas, choosers } = this.run.steps[time];
      const writers = new Set(moves.thread.filter((_, row) => moves.target[row] === slot)).size;
      const others = writers > 1 ? ` (one of ${writers} threads that write it)` : "";
      lines.push(`Written in step ${time} by ${this.thread(moves.thread[rows.at(-1)])}${others}`);
      const operands = this.listed(this.operands(time, rows), partial.includes(slot));
      if (operands) lines.push(`from ${operands}`);
      if (Object.values(formulas).some((slots) => slots.includes(slot)))
        lines.push(`as ${this.working(time, slot)}`);
      const pickers = rows.filter((row) => choosers?.[row] >= 0).map((row) => this.picker(time, row));
      if (pickers.length) lines.push(`This cell was chosen by ${this.listed(pickers)}`);
    }
    const [odd, next] = [this.oddReads(step + 1, slot), this.run.steps[step + 1]?.moves];
    const row = next ? Math.max(next.left.indexOf(slot), next.right.indexOf(slot)) : -1;
    if (row >= 0) lines.push(odd[0]?.line ?? `Read in step ${step + 1} by ${this.thread(next.thread[row])}`);
    return lines;
  }

  /** The cell whose value picked a move's target. */
  picker(step, row) {
    const slot = this.run.steps[step].choosers[row];
    return { slot, value: this.held(step - 1)[slot] };
  }

  describeThread(step, number) {
    const { active, moves, choosers } = this.run.steps[step];
    const rows = moves.thread.flatMap((thread, row) => (thread === number ? [row] : []));
    const lines = [this.thread(number), `${active.includes(number) ? "Active" : "Idle"} in step ${step}`];
    const operands = this.listed(this.operands(step, rows));
    if (operands) lines.push(`Reads ${operands}`);
    if (choosers?.[rows[0]] >= 0) lines.push(`${this.listed([this.picker(step, rows[0])])} chooses the cell that it writes`);
    const written = [...new Set(rows.map((row) => moves.target[row]))].filter((slot) => slot >= 0);
    const more = written.length > 3 ? ` and ${grouped(written.length - 3)} more` : "";
    const names = written.slice(0, 3).map((slot) => this.name(slot));
    if (names.length) lines.push(`Writes ${names.join(", ")}${more}`);
    return lines;
  }

  /** A value, and every value that went into it. */
  ancestry(whole) {
    const reached = new Set([whole].filter((value) => value >= 0));
    for (const value of reached) this.run.values.parts[value].forEach((part) => reached.add(part));
    return reached;
  }

  /** The count is that of the list: inputs that it cannot name, it counts. */
  describeMaking(spot, slot) {
    const whole = this.valueIn(spot, slot);
    const reached = this.ancestry(whole);
    const { drawn, undrawn } = this.run.values;
    const head = `${this.name(slot)} = ${this.text(whole)}`;
    const runs = [];
    this.run.initial.forEach((value, input) => {
      if (!reached.has(value) || !drawn[value]) return;
      const { strip, index } = this.place(input);
      const last = runs.at(-1);
      if (last?.strip === strip && last.to === index - 1) last.to = index;
      else runs.push({ strip, from: index, to: index });
    });
    const size = (some) => some.reduce((sum, { from, to }) => sum + to - from + 1, 0);
    const [listed, hidden] = [size(runs), undrawn[whole] ?? 0];
    if (!listed && !hidden) return `${head} does not depend on any input.`;
    const names = runs.map(({ strip, from, to }) =>
      strip.shape?.length && to > from
        ? `${this.indexed(strip, from)} to ${this.indexed(strip, to)}`
        : `${strip.name}[${this.subscript(strip, from)}${to > from ? `…${to}` : ""}]`,
    );
    if (runs.length > 8) names.splice(4, Infinity, `${grouped(size(runs.slice(4)))} more that are lit`);
    const inputs = (count) => `${grouped(count)} input${count === 1 ? "" : "s"}`;
    if (drawn[whole] === listed && hidden >= 0) {
      if (hidden)
        names.push(`${listed ? "and " : ""}${grouped(hidden)} that ${hidden === 1 ? "is" : "are"} not drawn`);
      return `${head} is made of ${inputs(listed + hidden)}: ${names.join(", ")}.`;
    }
    if (!listed) return `${head} is made of inputs that are not drawn.`;
    const repeats = hidden < 0 ? "" : listed === 1 ? ", more than once" : ", some more than once";
    return `${head} is made of ${inputs(listed)}${repeats}: ${names.join(", ")}${hidden ? "; and of others that are not drawn" : ""}.`;
  }
}
