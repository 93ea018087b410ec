import type { JSX } from 'preact';
import type { Finding } from '../../runtime/explanation.ts';
import { Sign, type Tone } from './parts.tsx';

export function toneOfFinding({ severity = 'info' }: Finding): Tone {
  return ({ error: 'bad', warning: 'warn', info: 'plain' } as const)[severity];
}

/** The mark of the `n`th finding, in a list and in a picture. */
export function Pin({ finding, n }: { finding: Finding; n: number }): JSX.Element {
  return (
    <span class={`pin ${toneOfFinding(finding)}`} title={finding.reason}>
      {n + 1}
    </span>
  );
}

export function Findings({ findings, pinned }: { findings: readonly Finding[]; pinned?: boolean }): JSX.Element | null {
  if (findings.length === 0) return null;
  return (
    <ul class="findings">
      {findings.map((finding, n) => (
        <li class="note-line">
          {pinned && <Pin finding={finding} n={n} />}
          <Sign tone={toneOfFinding(finding)} />
          <span>
            <strong>{finding.reason}</strong> {finding.message} <span class="quiet">{finding.cure}</span>
          </span>
        </li>
      ))}
    </ul>
  );
}
