# Unit tests in promtool's format. alerts.test.ts runs them.
rule_files: [../../../deploy/helm/kube-troupe/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: an outage fires once under the Service's own names, however it is scraped, and only warns while it is covered
    interval: 1m
    input_series:
      - { series: 'troupe_service_down{instance="a",namespace="shop",service="web"}', values: 1x5 stale }
      - {
          series: 'troupe_service_down{instance="b",namespace="troupe",service="metrics",exported_namespace="shop",exported_service="web"}',
          values: 1x5 stale,
        }
      - { series: 'troupe_service_down{instance="a",namespace="shop",service="db"}', values: 1x5 stale }
      - { series: 'troupe_service_covered{instance="a",namespace="shop",service="db"}', values: 1x5 stale }
    alert_rule_test:
      - { alertname: TroupeServiceDown, eval_time: 0m }
      - alertname: TroupeServiceDown
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: critical, namespace: shop, service: web }
            exp_annotations:
              summary: A Service has no ready endpoint
              description: shop/web is down. The log line "service down" and the inspector give the cause.
      - alertname: TroupeServiceCovered
        eval_time: 1m
        exp_alerts:
          - exp_labels: { severity: warning, namespace: shop, service: db }
            exp_annotations:
              summary: A Service has no ready endpoint of its own
              description: shop/db is down, and something else takes its traffic. The log line "service down" gives the cause.
      - { alertname: TroupeServiceDown, eval_time: 7m }

  - name: drift that lasts fires once for two replicas, by its gravity, and ends when it heals
    interval: 1m
    input_series:
      - { series: 'troupe_drift{instance="a",node="n1",type="endpointslice",kind="DeadAddress"}', values: 3x20 stale }
      - { series: 'troupe_drift{instance="b",node="n2",type="endpointslice",kind="DeadAddress"}', values: 3x20 stale }
      - { series: 'troupe_drift{instance="a",type="endpoints",kind="WrongPort"}', values: 1 1 stale }
      - { series: 'troupe_drift{instance="a",type="endpoints",kind="Leftover"}', values: 2x20 }
    alert_rule_test:
      - { alertname: TroupeTrafficDrift, eval_time: 1m }
      - alertname: TroupeTrafficDrift
        eval_time: 2m
        exp_alerts:
          - exp_labels: { severity: critical, type: endpointslice, kind: DeadAddress }
            exp_annotations:
              summary: Service traffic goes to the wrong addresses
              description: The endpointslice controller has left 3 differences of kind DeadAddress. The log line "drift" names the Services.
      - { alertname: TroupeTrafficDrift, eval_time: 22m }
      - { alertname: TroupeDrift, eval_time: 14m }
      - alertname: TroupeDrift
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, type: endpoints, kind: Leftover }
            exp_annotations:
              summary: EndpointSlices or Endpoints are out of date
              description: The endpoints controller has left 2 differences of kind Leftover. The log line "drift" names the Services.

  - name: a controller is slow if a fifth of its changes take over 10 s, but not if a twentieth do
    interval: 1m
    input_series:
      - { series: 'troupe_stock_lag_seconds_bucket{instance="a",type="endpoints",le="10"}', values: 0+80x20 }
      - { series: 'troupe_stock_lag_seconds_bucket{instance="a",type="endpoints",le="30"}', values: 0+100x20 }
      - { series: 'troupe_stock_lag_seconds_bucket{instance="a",type="endpoints",le="+Inf"}', values: 0+100x20 }
      - { series: 'troupe_stock_lag_seconds_bucket{instance="a",type="mirroring",le="10"}', values: 0+95x20 }
      - { series: 'troupe_stock_lag_seconds_bucket{instance="a",type="mirroring",le="30"}', values: 0+100x20 }
      - { series: 'troupe_stock_lag_seconds_bucket{instance="a",type="mirroring",le="+Inf"}', values: 0+100x20 }
    alert_rule_test:
      - alertname: TroupeStockControllerSlow
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning, type: endpoints }
            exp_annotations:
              summary: A stock controller is slow to publish changes
              description: More than one in ten changes takes the endpoints controller over 10 s. Its --kube-api-qps may be too low.

  - name: the last process to go is missed
    interval: 1m
    input_series:
      - { series: 'troupe_build_info{instance="a"}', values: 1x10 stale }
    alert_rule_test:
      - { alertname: TroupeAbsent, eval_time: 10m }
      - alertname: TroupeAbsent
        eval_time: 17m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations:
              summary: No troupe process is being scraped
              description: Drift goes unreported, and whatever troupe publishes may be going stale.

  - name: a broken watch and a waiting type fire, but a dormant type does not
    interval: 1m
    input_series:
      - { series: 'troupe_watch_up{instance="a",resource="pods"}', values: 0x10 }
      - { series: 'troupe_watch_up{instance="a",resource="nodes"}', values: 1x10 }
      - { series: 'troupe_type_phase{instance="a",type="catalog",phase="dormant"}', values: 1x10 }
      - { series: 'troupe_type_phase{instance="a",type="mirroring",phase="waiting"}', values: 1x10 }
    alert_rule_test:
      - alertname: TroupeWatchDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: critical, instance: a, resource: pods }
            exp_annotations:
              summary: troupe works from a stale cache
              description: a cannot watch pods. Its log gives the cause.
      - alertname: TroupeTypeWaiting
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, instance: a, type: mirroring, phase: waiting }
            exp_annotations:
              summary: An actor type has not started
              description: On a, mirroring is waiting. /readyz says for what.

  - name: retries and crashes fire when they go on, even if a scrape falls between two retries
    interval: 1m
    input_series:
      - { series: 'troupe_write_failed_retries_total{type="endpoints"}', values: 0 7 8 9 9 10 11 12 13 13 14 15 }
      - { series: 'troupe_write_failed_retries_total{type="mirroring"}', values: 0 7 8x9 }
      - { series: 'troupe_actor_restarts_total{type="endpoints"}', values: 0+1x12 }
      - { series: 'troupe_actor_restarts_total{type="mirroring"}', values: 0x5 1x6 }
    alert_rule_test:
      - alertname: TroupeWritesFailing
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, type: endpoints }
            exp_annotations:
              summary: troupe's writes keep failing
              description: Actors of type endpoints keep retrying. The log and the Events give the cause.
      - alertname: TroupeActorsCrashing
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, type: endpoints }
            exp_annotations:
              summary: Actors keep crashing
              description: Actors of type endpoints are being restarted. The log line "an actor crashed" has the stack.

  - name: a Lease that no replica of ours holds fires, and so does a rival that keeps writing
    interval: 1m
    input_series:
      - { series: 'troupe_build_info{instance="a"}', values: 1x10 }
      - { series: 'troupe_build_info{instance="b"}', values: 1x10 }
      - { series: 'leader_election_master_status{instance="a",name="kube-troupe"}', values: 1x5 0x4 }
      - { series: 'leader_election_master_status{instance="b",name="kube-troupe"}', values: 0x10 }
      - { series: 'leader_election_master_status{instance="c",name="kube-scheduler"}', values: 0x10 }
      - { series: 'troupe_rival_writes_total{type="endpoints",manager="other"}', values: 0x5 5+5x4 }
    alert_rule_test:
      - { alertname: TroupeNoLeader, eval_time: 5m }
      - alertname: TroupeNoLeader
        eval_time: 8m
        exp_alerts:
          - exp_labels: { severity: critical, name: kube-troupe }
            exp_annotations:
              summary: No troupe replica holds the Lease
              description: Nothing is being written. The log gives the reason why the Lease kube-troupe is not taken.
      - { alertname: TroupeRivalWriter, eval_time: 6m }
      - alertname: TroupeRivalWriter
        eval_time: 10m
        exp_alerts:
          - exp_labels: { severity: warning, type: endpoints, manager: other }
            exp_annotations:
              summary: Another controller writes troupe's objects
              description: other keeps changing objects of type endpoints. Turn one of the two off.

  - name: a standby is no alarm whatever labels the scrape adds, and one installation's leader does not cover for another
    interval: 1m
    input_series:
      - { series: 'troupe_build_info{namespace="one",instance="a",node="n1"}', values: 1x5 }
      - { series: 'troupe_build_info{namespace="one",instance="b",node="n2"}', values: 1x5 }
      - { series: 'troupe_build_info{namespace="two",instance="c",node="n1"}', values: 1x5 }
      - {
          series: 'leader_election_master_status{namespace="one",instance="a",node="n1",name="kube-troupe"}',
          values: 1x5,
        }
      - {
          series: 'leader_election_master_status{namespace="one",instance="b",node="n2",name="kube-troupe"}',
          values: 0x5,
        }
      - {
          series: 'leader_election_master_status{namespace="two",instance="c",node="n1",name="kube-troupe"}',
          values: 0x5,
        }
    alert_rule_test:
      - alertname: TroupeNoLeader
        eval_time: 5m
        exp_alerts:
          - exp_labels: { severity: critical, namespace: two, name: kube-troupe }
            exp_annotations:
              summary: No troupe replica holds the Lease
              description: Nothing is being written. The log gives the reason why the Lease kube-troupe is not taken.

  - name: a hold raises one alert for all replicas, and a brief one none
    interval: 1m
    input_series:
      - { series: 'troupe_catalog_holding_last_good{instance="a",catalog_service="vms/db"}', values: 1x5 }
      - { series: 'troupe_catalog_holding_last_good{instance="b",catalog_service="vms/db"}', values: 1x5 }
      - { series: 'troupe_catalog_holding_last_good{instance="a",catalog_service="vms/web"}', values: _ _ 1 stale }
    alert_rule_test:
      - alertname: TroupeCatalogHolding
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: critical, catalog_service: vms/db }
            exp_annotations:
              summary: A catalog Service sends traffic to addresses that give no answer
              description: No probe of vms/db gets an answer. Its Workloads are down, or troupe cannot reach them.

  - name: what is amiss in the catalog is told, but a drained Workload is not
    interval: 1m
    input_series:
      - { series: 'troupe_catalog_unhealthy_workloads{workload="vms/db-1",health="Critical"}', values: 1x12 }
      - { series: 'troupe_catalog_serving_backup{catalog_service="vms/db"}', values: 1x12 }
      - { series: 'troupe_catalog_refused_addresses{kind="Workload",object="vms/db-1"}', values: 1x12 }
      - { series: 'troupe_catalog_stale_names{kind="Workload",object="vms/db-1"}', values: 1x12 }
      - { series: 'troupe_catalog_faulty_reports{health_status="vms/disk",reason="Expired"}', values: 1x12 }
      - { series: 'troupe_catalog_unhealthy_workloads{workload="vms/db-2",health="Maintenance"}', values: 1x12 }
    alert_rule_test:
      - alertname: TroupeCatalogWorkloadCritical
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, workload: vms/db-1 }
            exp_annotations:
              summary: A Workload takes no traffic
              description: "vms/db-1 is Critical. Its condition Healthy says why."
      - alertname: TroupeCatalogOnBackup
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, catalog_service: vms/db }
            exp_annotations:
              summary: A catalog Service has failed over
              description: "A backup takes the traffic of vms/db. Its condition FailedOver says why."
      - alertname: TroupeCatalogAddressRefused
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, kind: Workload, object: vms/db-1 }
            exp_annotations:
              summary: A catalog address is not allowed
              description: "The Workload vms/db-1 has an address that is not published. Its condition AddressesAccepted says why."
      - alertname: TroupeCatalogNameStale
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, kind: Workload, object: vms/db-1 }
            exp_annotations:
              summary: A DNS name of the catalog does not resolve
              description: "The Workload vms/db-1 has its last good addresses at best. Its status.resolved has the error."
      - alertname: TroupeCatalogReportFaulty
        eval_time: 11m
        exp_alerts:
          - exp_labels: { severity: warning, health_status: vms/disk, reason: Expired }
            exp_annotations:
              summary: A HealthStatus has expired or has no target
              description: "vms/disk: Expired."
