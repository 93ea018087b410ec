import { checkSelector, type Service } from 'kube-troupe';
import { SELECTOR_ANNOTATION } from '../service/stock-source.ts';

const textOf = ({ metadata }: Service): string | undefined => metadata.annotations?.[SELECTOR_ANNOTATION];

export function isAnnotated(service: Service): boolean {
  return textOf(service) !== undefined;
}

export const LEGACY_ANNOTATION = 'kube-troupe.dev/legacy-endpoints';

export function wantsLegacyEndpoints({ metadata }: Service): boolean {
  return metadata.annotations?.[LEGACY_ANNOTATION] === 'true';
}

/** Why the annotation has no effect on this Service, if it has none. */
export function obstacleOf(service: Service): string | undefined {
  const { type, selector } = service.spec;
  if (!isAnnotated(service)) return undefined;
  if (type === 'ExternalName') return `${SELECTOR_ANNOTATION} has no effect on an ExternalName Service`;
  return (
    selector && `${SELECTOR_ANNOTATION} has no effect while the Service has a spec.selector: remove one of the two`
  );
}

/** What is wrong with the annotation's text, if anything. */
export function mistakeOf(service: Service): string | undefined {
  const text = textOf(service);
  // A template that lost its value must not route to every Pod of the namespace.
  if (text?.trim() === '') return `${SELECTOR_ANNOTATION} is empty: give a selector or remove it`;
  return text && checkSelector(text);
}

/** The annotation's selector, where it is in effect. */
export function selectorOf(service: Service): string | undefined {
  return obstacleOf(service) || mistakeOf(service) ? undefined : textOf(service);
}
