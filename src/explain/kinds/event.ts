import type { View } from '../../kube/kind.ts';
import * as json from '../../kube/wire/json-fields.ts';
import { type CheckKind, checkKind } from './check-kind.ts';

/** Some causes, such as a volume's missing Secret, are in no status. */
export interface Event extends View {
  /** `Kind/name`. */
  readonly about: string;
  readonly aboutUid: string;
  /** Empty unless the Event is one that gives a cause. */
  readonly message: string;
  /** Epoch seconds. */
  readonly at: number;
}

const CAUSES = ['FailedCreate', 'FailedMount', 'FailedAttachVolume', 'FailedCreatePodSandBox', 'Unhealthy'];
const LONGEST_MESSAGE = 400;

export const eventKind: CheckKind<Event> = checkKind(['v1'], 'Event', 'events', (_, event) => {
  const { kind, name, uid } = json.fields(event.involvedObject, 'involvedObject');
  const gives = CAUSES.includes(json.text(event.reason, 'reason'));
  return {
    about: `${json.text(kind, 'involvedObject.kind')}/${json.text(name, 'involvedObject.name')}`,
    aboutUid: json.text(uid, 'involvedObject.uid'),
    message: gives ? json.text(event.message, 'message').slice(0, LONGEST_MESSAGE) : '',
    at: json.seconds(event.lastTimestamp ?? event.eventTime, 'lastTimestamp') ?? 0,
  };
});
