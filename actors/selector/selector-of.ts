import type { Service } from 'kube-troupe';
import { selectorOfText } from 'kube-troupe/unstable';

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

/** What is wrong with the annotation's text, if anything. */
export function mistakeOf({ metadata }: Service): string | undefined {
  const text = metadata.annotations?.[SELECTOR_ANNOTATION] ?? '';
  // A template that lost its value must not route to every Pod of the namespace.
  if (text.trim() === '') return `${SELECTOR_ANNOTATION} is empty: give a selector or remove it`;
  try {
    selectorOfText(text);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

/** The annotation's selector, where it is in effect. */
export function selectorOf(service: Service): string | undefined {
  return obstacleOf(service) || mistakeOf(service) ? undefined : service.metadata.annotations?.[SELECTOR_ANNOTATION];
}
