import { defineActor, endpointSlices, endpointsOfPod, podKind, type Service, serviceKind } from 'kube-troupe';

/** On a selectorless Service: the value of the label `app` of its Pods. */
const APP = 'example.com/app';
/** Canary Pods take traffic only while this is "true". */
const CANARY = 'example.com/canary';

function selectorOf({ metadata, spec }: Service): { app: string } | undefined {
  const app = metadata.annotations?.[APP];
  return app && !spec.selector ? { app } : undefined;
}

/** Publishes an app's Pods, and holds its canaries back. A Pod's change costs the same however many there are. */
export default defineActor({
  name: 'canary',
  subject: serviceKind,
  filter: (service) => selectorOf(service) !== undefined,
  inputs: ({ selected }) => ({ pods: selected(podKind, selectorOf) }),
  owns: { slices: endpointSlices({ managedBy: 'canary.example.com' }) },
  desired({ subject, inputs, each }) {
    const open = subject.metadata.annotations?.[CANARY] === 'true';
    const slices = each(inputs.pods, (pod) => {
      const held = pod.metadata.labels.track === 'canary' && !open;
      return held ? [] : endpointsOfPod(subject, pod);
    });
    return { slices };
  },
});
