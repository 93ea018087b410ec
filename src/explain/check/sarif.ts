import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { objectKey } from '../../kube/kind.ts';
import type { Problem } from './problem.ts';

/** The problems as a SARIF 2.1.0 log. Paths under `folder` are relative to it, as code scanning expects. */
export function toSarif(problems: readonly Problem[], version: string, folder: string): object {
  // Code scanning refuses a whole log for one result without a place.
  const notifications = problems
    .filter(({ file, object }) => !file && !object)
    .map(({ reason, message }) => ({ level: 'note', descriptor: { id: reason }, message: plain(message) }));
  const placed = problems.filter(({ file, object }) => file || object);
  const rules = [...new Set(placed.map(({ reason }) => reason))].map((id) => ({ id }));
  const results = placed.map(({ severity, reason, message, cure, object, file, line }) => {
    const name = object && `${object.kind} ${objectKey(object.namespace, object.name)}`;
    const location = {
      ...(file && {
        physicalLocation: { artifactLocation: { uri: uriOf(file, folder) }, region: { startLine: line ?? 1 } },
      }),
      ...(name && { logicalLocations: [{ fullyQualifiedName: name, kind: 'resource' }] }),
    };
    return {
      ruleId: reason,
      level: severity === 'info' ? 'note' : severity,
      message: plain([name && `${name}:`, message, cure].filter(Boolean).join(' ')),
      locations: [location],
    };
  });
  const invocations = [{ executionSuccessful: true, toolExecutionNotifications: notifications }];
  return {
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'kube-troupe', version, rules } }, invocations, results }],
  };
}

/** In SARIF's plain text, brackets make a link, and a backslash would undo their escape. */
function plain(text: string): { text: string } {
  return { text: text.replace(/[[\]\\]/g, '\\$&') };
}

function uriOf(file: string, folder: string): string {
  const path = relative(folder, file.replace(/^<stdin>$/, 'stdin'));
  if (path.startsWith('..') || isAbsolute(path)) return pathToFileURL(file).href;
  return path.split(sep).map(encodeURIComponent).join('/');
}
