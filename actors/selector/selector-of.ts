import { type Service, TerminalError } from 'kube-troupe';

export const SELECTOR_ANNOTATION = 'kube-troupe.dev/selector';

export function isAnnotated({ metadata }: Service): boolean {
  return metadata.annotations?.[SELECTOR_ANNOTATION] !== undefined;
}

/** Why the annotation has no effect on this Service, if it has none. */
export function obstacleOf({ spec }: Service): string | undefined {
  if (spec.type === 'ExternalName') return `${SELECTOR_ANNOTATION} has no effect on an ExternalName Service`;
  return (
    spec.selector && `${SELECTOR_ANNOTATION} has no effect while the Service has a spec.selector: remove one of the two`
  );
}

/** The annotation's selector, where it is in effect. */
export function selectorOf(service: Service): string | undefined {
  const text = obstacleOf(service) ? undefined : service.metadata.annotations?.[SELECTOR_ANNOTATION];
  // A template that lost its value must not route to every Pod of the namespace.
  if (text?.trim() === '')
    throw new TerminalError('InvalidSelector', `${SELECTOR_ANNOTATION} is empty: give a selector or remove it`);
  return text;
}
