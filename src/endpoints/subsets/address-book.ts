import { parseIp } from '../../base/ip.ts';
import { Keyed } from '../../base/keyed.ts';
import { type Steps, strides } from '../../base/steps.ts';
import type { EndpointPort } from '../../kube/kinds/endpoint-port.ts';
import type { EndpointAddress, EndpointSubset } from '../../kube/kinds/endpoints.ts';
import type { Service } from '../../kube/kinds/service.ts';
import { type DesiredEndpoint, type DesiredEndpoints, portsOf } from '../desired-endpoint.ts';
import { familiesOf } from '../pods/service-traits.ts';
import { portSetKey } from '../slices/port-set.ts';
import { fileIn } from './address-order.ts';
import { SubsetLayout } from './subset-layout.ts';

/** The Pods that offer one set of ports. Both lists are in order. */
interface Page {
  readonly addresses: EndpointAddress[];
  readonly notReadyAddresses: EndpointAddress[];
  readonly ports: readonly EndpointPort[];
}

/** The addresses of one version of a Service, kept in order, so that a change to one entry looks at no other. */
export class AddressBook {
  readonly service: Service;
  /** Stops following the endpoints. */
  readonly stop: (() => void) | undefined;
  readonly #endpoints: DesiredEndpoints;
  readonly #pages = new Map<string, Page>();
  /** By key: what is filed, and what is to take its place. */
  readonly #unfiled = new Map<string | number, readonly (DesiredEndpoint | undefined)[]>();
  /** Only for several pages. */
  #layout: SubsetLayout | undefined;

  constructor(service: Service, endpoints: DesiredEndpoints) {
    this.service = service;
    this.#endpoints = endpoints;
    if (endpoints instanceof Keyed) {
      this.stop = endpoints.follow((key, before, after) => {
        const [filed] = this.#unfiled.get(key) ?? before ?? [];
        if (filed || after) this.#unfiled.set(key, [filed, after?.[0]]);
        else this.#unfiled.delete(key);
      });
    } else endpoints.forEach((endpoint, at) => this.#unfiled.set(at, [undefined, endpoint]));
  }

  /** Whether it is up to date with these. An array may have been changed in place. */
  follows(endpoints: DesiredEndpoints): boolean {
    return endpoints === this.#endpoints && endpoints instanceof Keyed;
  }

  /** Packed, and not yet truncated. Later changes to the book leave the result alone. */
  *subsets(): Steps<EndpointSubset[]> {
    const due = strides();
    for (const [key, [filed, next]] of this.#unfiled) {
      this.#unfiled.delete(key);
      this.#file(filed, -1);
      this.#file(next, 1);
      if (due(2)) yield;
    }
    for (const [key, { addresses, notReadyAddresses }] of this.#pages) {
      if (addresses.length + notReadyAddresses.length > 0) continue;
      this.#pages.delete(key);
      this.#layout = undefined;
    }
    const pages = [...this.#pages.values()];
    const packed = pages.length > 1 ? (this.#layout ??= new SubsetLayout(pages)).subsets : pages;
    return packed.map(({ addresses, notReadyAddresses, ports }) => ({
      addresses: addresses.slice(),
      notReadyAddresses: notReadyAddresses.slice(),
      ports,
    }));
  }

  /** Unlike a slice, the object has one family, and no place for an endpoint that drains or has none of the ports. */
  #file(desired: DesiredEndpoint | undefined, sign: 1 | -1): void {
    const ip = desired && parseIp(desired.address);
    if (!ip?.routable || !desired) return;
    const { ready = true, terminating, hostname, nodeName, targetRef } = desired;
    const [{ spec }, families, ports] = [this.service, familiesOf(this.service), portsOf(desired)];
    if (ip.family !== families[0] && (spec.ipFamilies.length > 0 || families.length === 1)) return;
    if ((terminating && !ready) || (ports.length === 0 && spec.ports.length > 0)) return;
    const address = {
      ip: ip.canonical,
      ...(targetRef && { targetRef }),
      ...(nodeName && { nodeName }),
      ...(hostname && { hostname }),
    };
    const key = portSetKey(ports);
    const page = this.#pages.get(key) ?? { addresses: [], notReadyAddresses: [], ports };
    const list = ready ? 'addresses' : 'notReadyAddresses';
    this.#pages.set(key, page);
    fileIn(page[list], address, sign);
    if (!this.#layout?.file(page, list, address, sign)) this.#layout = undefined;
  }
}
