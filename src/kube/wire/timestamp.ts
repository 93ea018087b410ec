const DAY = 86_400;
const pad = (part: number): string => (part < 10 ? `0${part}` : `${part}`);
let last = { day: Number.NaN, date: '' };

/** Epoch milliseconds as the API writes a time: RFC 3339, UTC, whole seconds. Formatting a Date is slow, so it is done once a day. */
export function timestamp(ms: number): string {
  const seconds = Math.floor(ms / 1000);
  const day = Math.floor(seconds / DAY);
  if (day !== last.day) last = { day, date: new Date(day * DAY * 1000).toISOString().slice(0, -13) };
  const time = seconds - day * DAY;
  // Joining gives one flat string, where a template would keep its parts alive.
  return [last.date, pad(Math.floor(time / 3600)), ':', pad(Math.floor(time / 60) % 60), ':', pad(time % 60), 'Z'].join(
    '',
  );
}
