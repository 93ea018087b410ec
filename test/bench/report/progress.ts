const BAR = 20;
const started = Date.now();
let task = '';
let shown = { line: '', at: 0 };

function elapsed(): string {
  const seconds = Math.floor((Date.now() - started) / 1000);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

/** On standard error: one line that is redrawn on a terminal, and a line per step elsewhere. */
export const progress = {
  task(name: string): void {
    task = name;
  },

  step(name: string, done = 0, total = 0): void {
    const { stderr } = process;
    const line = `${task}: ${name}`;
    if (line === shown.line && (!stderr.isTTY || Date.now() - shown.at < 200)) return;
    shown = { line, at: Date.now() };
    if (!stderr.isTTY) return void stderr.write(`[${elapsed()}] ${line}\n`);
    const bar = total > 0 ? ` ${'█'.repeat((BAR * done) / total).padEnd(BAR, '░')} ${done}/${total}` : '';
    stderr.write(`\r\x1b[K${`[${elapsed()}] ${line}${bar}`.slice(0, (stderr.columns || 120) - 1)}`);
  },

  clear(): void {
    if (process.stderr.isTTY) process.stderr.write('\r\x1b[K');
  },

  /** Text that stays. */
  note(text: string): void {
    this.clear();
    process.stderr.write(`${text}\n`);
  },
};
