import type { BusEvents } from '../../runtime/bus.ts';
import type { Log } from '../log/create-log.ts';

const ENDINGS = { recovered: 'service recovered', emptied: 'service emptied', deleted: 'service deleted' } as const;

/** One line for each change of an outage. */
export function logOutage(
  log: Pick<Log, 'warn' | 'info'>,
  { change, outage }: Parameters<BusEvents['outage']>[0],
): void {
  const { namespace, service, cause, covered, end } = outage;
  const fields = { namespace, service, reason: cause.reason, cause: cause.message, ...(covered && { covered }) };
  if (end) log.info({ ...fields, downSeconds: end.downSeconds }, ENDINGS[end.how]);
  else if (change === 'began') log.warn(fields, 'service down');
  else if (change === 'explained') log.warn(fields, 'service still down');
  else if (covered) log.info(fields, 'service covered');
  else log.warn(fields, 'service no longer covered');
}
