import type { Service } from '../../kube/kinds/service.ts';
import { controllerReference } from '../../kube/controller-reference.ts';
import { withLabels } from '../../base/labels.ts';
import type { Labels } from '../../kube/kind.ts';
import { isHeadless } from '../pods/service-traits.ts';
import { HEADLESS_LABEL } from './slice-labels.ts';
import { type SliceRules, type SliceTemplate, sliceTemplate } from './slice-template.ts';

/** A Service's labels as its slices and its Endpoints object carry them. */
export function serviceLabels(service: Service): Labels {
  return withLabels(service.metadata.labels, { [HEADLESS_LABEL]: isHeadless(service) ? '' : undefined });
}

/** For slices that a Service owns. They carry its labels. */
export function serviceTemplate(service: Service, rules: SliceRules): SliceTemplate {
  const { namespace, name } = service.metadata;
  return sliceTemplate({
    rules,
    namespace,
    service: name,
    owner: controllerReference({ apiVersion: 'v1', kind: 'Service' }, service),
    labels: serviceLabels(service),
  });
}
