import { type Finding, familiesOf, isHeadless, type Service } from 'kube-troupe';
import { DEFAULT_HOLD_SECONDS } from '../service/hold.ts';
import { FALLBACK_ANNOTATION, HOLD_ANNOTATION, holdMsOf } from './annotations.ts';
import { type Chain, MOST_LINKS } from './chain.ts';
import { isCover, pairs, type SlicesOf } from './cover.ts';

const warning = (reason: string, message: string, cure: string): Finding[] => [
  { severity: 'warning', reason, message, cure },
];

/** What would keep the fallback from covering, in whole or in part, once it is needed. */
export function misfitsOf(service: Service, chain: Chain, slicesOf: SlicesOf): Finding[] {
  if (service.spec.type === 'ExternalName') {
    return warning('FallbackIgnored', `${FALLBACK_ANNOTATION} has no effect on an ExternalName Service.`, 'Remove it.');
  }
  return [
    ...chain.links.flatMap((link) => ofLink(service, link, slicesOf)),
    ...ofBreak(service, chain),
    ...(holdMsOf(service) === undefined
      ? warning(
          'InvalidFallbackHold',
          `${HOLD_ANNOTATION} is no duration from 0s to 24h, so the hold is ${DEFAULT_HOLD_SECONDS}s.`,
          'Give one such as 30s or 5m.',
        )
      : []),
  ];
}

function ofBreak(service: Service, { links, broken }: Chain): Finding[] {
  if (!broken) return [];
  const path = [service, ...links].map(({ metadata }) => metadata.name).join(' → ');
  if (broken.why === 'cycle') {
    const message = `Its fallbacks form a cycle, which is followed once round: ${path} → ${broken.name}.`;
    return warning('FallbackCycle', message, `Remove ${FALLBACK_ANNOTATION} from one of them.`);
  }
  if (broken.why === 'tooLong') {
    const message = `Only ${MOST_LINKS} fallbacks in a row are followed: ${path}.`;
    return warning('FallbackChainTooLong', message, 'Shorten the chain.');
  }
  const name = JSON.stringify(broken.name.slice(0, 128));
  const message = `The fallback ${name}${links.length > 0 ? ` of ${path}` : ''} is no Service of its namespace.`;
  return warning('FallbackNotFound', message, `Create it, or give ${FALLBACK_ANNOTATION} the bare name of one.`);
}

/** A link offers what its spec promises, and what its slices have besides, as a CatalogService's may. */
function ofLink(service: Service, link: Service, slicesOf: SlicesOf): Finding[] {
  const { name } = link.metadata;
  if (link.spec.type === 'ExternalName') {
    const message = `The fallback ${name} is an ExternalName, which has no endpoints.`;
    return warning('FallbackIgnored', message, 'Make it a CatalogService with a Workload of that DNS name.');
  }
  const slices = slicesOf(link).filter((slice) => !isCover(slice) && slice.endpoints.length > 0);
  const ports = [...link.spec.ports, ...slices.flatMap((slice) => slice.ports)];
  const unpaired = service.spec.ports
    .filter((wanted) => !ports.some((port) => pairs(port, wanted)))
    .map((port) => `${port.name ? `port named ${port.name}` : 'unnamed port'} (${port.protocol})`);
  const listening = [
    ...(link.spec.selector ? link.spec.ports.map((port) => ({ ...port, port: port.targetPort })) : []),
    ...slices.flatMap((slice) => slice.ports),
  ].filter(({ port }) => typeof port === 'number');
  const renumbered = (isHeadless(service) ? service.spec.ports : []).filter(
    (wanted) =>
      typeof wanted.targetPort === 'number' &&
      listening.some((port) => pairs(port, wanted) && port.port !== wanted.targetPort),
  );
  const offered = [...familiesOf(link), ...slices.map(({ addressType }) => addressType)];
  const wanted = familiesOf(service);
  const lacking = wanted.filter((family) => !offered.includes(family));
  // A headless Service without a selector has both families, whichever it uses.
  const familiesFit = lacking.length === 0 || (isHeadless(service) && lacking.length < wanted.length);
  return [
    ...(unpaired.length > 0
      ? warning(
          'FallbackPortMismatch',
          `The fallback ${name} has no ${unpaired.join(' and no ')}, so it cannot take that traffic.`,
          'Give the ports of both Services the same names and protocols.',
        )
      : []),
    ...(renumbered.length > 0
      ? warning(
          'FallbackPortMismatch',
          `The fallback ${name} does not listen on ${renumbered.map(({ targetPort }) => targetPort).join(' or ')}, and nothing translates the ports of a headless Service.`,
          'Have the endpoints of both Services listen on the same ports.',
        )
      : []),
    ...(familiesFit
      ? []
      : warning(
          'FallbackFamilyMismatch',
          `The fallback ${name} is not ${lacking.join(' or ')}, so it cannot take that traffic.`,
          'Give both Services the same ipFamilies.',
        )),
  ];
}
