# Generated from the actor types by `npm run chart-rules`. For each type and mode: the rules for the whole cluster,
# for each namespace that is served, and for the Lease's namespace.
endpointslice:
  shadow:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    lease: []
  alongside:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    lease: []
  replace:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
      - {apiGroups: [""], resources: [services/finalizers], verbs: [update]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
mirroring:
  shadow:
    cluster: []
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    lease: []
  alongside:
    cluster: []
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    lease: []
  replace:
    cluster: []
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch]}
      - {apiGroups: [""], resources: [endpoints/finalizers], verbs: [update]}
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
endpoints:
  shadow:
    cluster: []
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
    lease: []
  alongside:
    cluster: []
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
    lease: []
  replace:
    cluster: []
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch, create, update, delete]}
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
selector:
  shadow:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    lease: []
  alongside:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch, create, update, delete]}
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
      - {apiGroups: [""], resources: [services/finalizers], verbs: [update]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
  replace:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [endpoints], verbs: [list, watch, create, update, delete]}
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
      - {apiGroups: [""], resources: [services/finalizers], verbs: [update]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
fallback:
  shadow:
    cluster: []
    served:
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    lease: []
  alongside:
    cluster: []
    served:
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
      - {apiGroups: [""], resources: [services/finalizers], verbs: [update]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
  replace:
    cluster: []
    served:
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [services], verbs: [get, list, watch]}
      - {apiGroups: [""], resources: [services/finalizers], verbs: [update]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
catalog:
  shadow:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
      - {apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalognodes], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalogservices], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [healthstatuses], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [serviceendpoints], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [workloads], verbs: [list, watch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
    lease: []
  alongside:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
      - {apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch, create, patch, delete]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalognodes], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalognodes/status], verbs: [patch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalogservices], verbs: [get, list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalogservices/finalizers], verbs: [update]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalogservices/status], verbs: [patch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [healthstatuses], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [healthstatuses/status], verbs: [patch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [serviceendpoints], verbs: [list, watch, create, update, delete]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [serviceendpoints/status], verbs: [patch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [workloads], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [workloads/status], verbs: [patch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
  replace:
    cluster:
      - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
      - {apiGroups: [networking.k8s.io], resources: [servicecidrs], verbs: [list, watch]}
    served:
      - {apiGroups: [""], resources: [events], verbs: [create, patch]}
      - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
      - {apiGroups: [""], resources: [services], verbs: [list, watch, create, patch, delete]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalognodes], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalognodes/status], verbs: [patch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalogservices], verbs: [get, list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalogservices/finalizers], verbs: [update]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [catalogservices/status], verbs: [patch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [healthstatuses], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [healthstatuses/status], verbs: [patch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [serviceendpoints], verbs: [list, watch, create, update, delete]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [serviceendpoints/status], verbs: [patch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [workloads], verbs: [list, watch]}
      - {apiGroups: [catalog.kube-troupe.dev], resources: [workloads/status], verbs: [patch]}
      - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch, create, update, delete]}
    lease:
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [kube-troupe], verbs: [get, list, watch, update]}
