# A plain Prometheus rule file. Rules that sum up an installation's replicas name the labels to keep, as a scrape may add
# any label that differs between replicas.
groups:
  # A scrape that has a namespace or a service label of its own renames the Service's to exported_namespace and exported_service.
  - name: kube-troupe-outages
    rules:
      - alert: TroupeServiceDown
        expr: >-
          max by (cluster, job, namespace, service) (label_replace(label_replace(
            troupe_service_down unless troupe_service_covered,
            "namespace", "$1", "exported_namespace", "(.+)"), "service", "$1", "exported_service", "(.+)"))
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: A Service has no ready endpoint
          description: '{{ $labels.namespace }}/{{ $labels.service }} is down. The log line "service down" and the inspector give the cause.'
      - alert: TroupeServiceCovered
        expr: >-
          max by (cluster, job, namespace, service) (label_replace(label_replace(
            troupe_service_covered,
            "namespace", "$1", "exported_namespace", "(.+)"), "service", "$1", "exported_service", "(.+)"))
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A Service has no ready endpoint of its own
          description: '{{ $labels.namespace }}/{{ $labels.service }} is down, and something else takes its traffic. The log line "service down" gives the cause.'
  - name: kube-troupe-drift
    rules:
      - alert: TroupeTrafficDrift
        expr: max by (cluster, namespace, job, type, kind) (troupe_drift{kind=~"DeadAddress|MissingAddress|WrongCondition|WrongPort"}) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Service traffic goes to the wrong addresses
          description: 'The {{ $labels.type }} controller has left {{ $value }} differences of kind {{ $labels.kind }}. The log line "drift" names the Services.'
      - alert: TroupeDrift
        expr: max by (cluster, namespace, job, type, kind) (troupe_drift{kind!~"DeadAddress|MissingAddress|WrongCondition|WrongPort"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: EndpointSlices or Endpoints are out of date
          description: 'The {{ $labels.type }} controller has left {{ $value }} differences of kind {{ $labels.kind }}. The log line "drift" names the Services.'
      - alert: TroupeStockControllerSlow
        expr: histogram_quantile(0.9, sum by (cluster, namespace, job, type, le) (rate(troupe_stock_lag_seconds_bucket[10m]))) > 10
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A stock controller is slow to publish changes
          description: "More than one in ten changes takes the {{ $labels.type }} controller over 10 s. Its --kube-api-qps may be too low."
  - name: kube-troupe-health
    rules:
      - alert: TroupeAbsent
        expr: absent(troupe_build_info)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No troupe process is being scraped
          description: Drift goes unreported, and whatever troupe publishes may be going stale.
      - alert: TroupeWatchDown
        expr: troupe_watch_up == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: troupe works from a stale cache
          description: "{{ $labels.instance }} cannot watch {{ $labels.resource }}. Its log gives the cause."
      - alert: TroupeTypeWaiting
        expr: troupe_type_phase{phase="waiting"} == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: An actor type has not started
          description: "On {{ $labels.instance }}, {{ $labels.type }} is waiting. /readyz says for what."
      # The window outlasts the longest wait between two retries.
      - alert: TroupeWritesFailing
        expr: increase(troupe_write_failed_retries_total[3m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: troupe's writes keep failing
          description: "Actors of type {{ $labels.type }} keep retrying. The log and the Events give the cause."
      - alert: TroupeActorsCrashing
        expr: increase(troupe_actor_restarts_total[10m]) > 3
        labels:
          severity: warning
        annotations:
          summary: Actors keep crashing
          description: 'Actors of type {{ $labels.type }} are being restarted. The log line "an actor crashed" has the stack.'
      - alert: TroupeNoLeader
        expr: max by (cluster, namespace, job, name) (leader_election_master_status and on (cluster, job, instance) troupe_build_info) == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: No troupe replica holds the Lease
          description: "Nothing is being written. The log gives the reason why the Lease {{ $labels.name }} is not taken."
      - alert: TroupeCatalogHolding
        expr: max by (cluster, namespace, job, catalog_service) (troupe_catalog_holding_last_good) > 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: A catalog Service sends traffic to addresses that give no answer
          description: "No probe of {{ $labels.catalog_service }} gets an answer. Its Workloads are down, or troupe cannot reach them."
      - alert: TroupeCatalogWorkloadCritical
        expr: max by (cluster, namespace, job, workload) (troupe_catalog_unhealthy_workloads{health="Critical"}) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A Workload takes no traffic
          description: "{{ $labels.workload }} is Critical. Its condition Healthy says why."
      - alert: TroupeCatalogOnBackup
        expr: max by (cluster, namespace, job, catalog_service) (troupe_catalog_serving_backup) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A catalog Service has failed over
          description: "A backup takes the traffic of {{ $labels.catalog_service }}. Its condition FailedOver says why."
      - alert: TroupeCatalogAddressRefused
        expr: max by (cluster, namespace, job, kind, object) (troupe_catalog_refused_addresses) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A catalog address is not allowed
          description: "The {{ $labels.kind }} {{ $labels.object }} has an address that is not published. Its condition AddressesAccepted says why."
      - alert: TroupeCatalogNameStale
        expr: max by (cluster, namespace, job, kind, object) (troupe_catalog_stale_names) > 0
        for: 3m
        labels:
          severity: warning
        annotations:
          summary: A DNS name of the catalog does not resolve
          description: "The {{ $labels.kind }} {{ $labels.object }} has its last good addresses at best. Its status.resolved has the error."
      - alert: TroupeCatalogReportFaulty
        expr: max by (cluster, namespace, job, health_status, reason) (troupe_catalog_faulty_reports) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: A HealthStatus has expired or has no target
          description: "{{ $labels.health_status }}: {{ $labels.reason }}."
      - alert: TroupeRivalWriter
        expr: increase(troupe_rival_writes_total[10m]) > 10
        labels:
          severity: warning
        annotations:
          summary: Another controller writes troupe's objects
          description: "{{ $labels.manager }} keeps changing objects of type {{ $labels.type }}. Turn one of the two off."
