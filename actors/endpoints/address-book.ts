import type { EndpointPort, Pod, Service } from 'kube-troupe';
import {
  addressOrder,
  type EndpointAddress,
  type EndpointSubset,
  portResolver,
  portSetKey,
  type RefusedPod,
  repack,
} from 'kube-troupe/unstable';
import { type PodAddress, podAddress } from './pod-address.ts';

/** The Pods that offer one set of ports. Both lists are in order. */
interface Page {
  readonly addresses: EndpointAddress[];
  readonly notReadyAddresses: EndpointAddress[];
  readonly ports: readonly EndpointPort[];
}

/** The addresses of one version of a Service, kept in order, so that a change to a Pod looks at no other Pod. */
export class AddressBook {
  readonly service: Service;
  readonly #portsOf: ReturnType<typeof portResolver>;
  readonly #byPod = new Map<string, PodAddress>();
  readonly #pages = new Map<string, Page>();

  constructor(service: Service) {
    this.service = service;
    this.#portsOf = portResolver(service);
  }

  /** Notes a selected Pod, or that the one of this name is selected no longer. Returns it if it is left out for a fault. */
  set(name: string, pod: Pod | undefined): RefusedPod | undefined {
    this.#remove(name);
    if (!pod) return undefined;
    const entry = podAddress(this.service, pod, this.#portsOf(pod));
    if (typeof entry === 'string') return entry === 'InvalidIP' ? { pod, reason: entry } : undefined;
    const key = portSetKey(entry.ports);
    const page = this.#pages.get(key) ?? { addresses: [], notReadyAddresses: [], ports: entry.ports };
    const list = entry.ready ? page.addresses : page.notReadyAddresses;
    list.splice(placeOf(entry.address, list), 0, entry.address);
    this.#pages.set(key, page);
    this.#byPod.set(name, entry);
    return undefined;
  }

  /** Packed, and not yet truncated. Later changes to the book leave the result alone. */
  subsets(): EndpointSubset[] {
    const pages = [...this.#pages.values()];
    if (pages.length > 1) return repack(pages);
    return pages.map(({ addresses, notReadyAddresses, ports }) => ({
      addresses: addresses.slice(),
      notReadyAddresses: notReadyAddresses.slice(),
      ports,
    }));
  }

  #remove(name: string): void {
    const entry = this.#byPod.get(name);
    const page = entry && this.#pages.get(portSetKey(entry.ports));
    if (!page) return;
    const list = entry.ready ? page.addresses : page.notReadyAddresses;
    list.splice(placeOf(entry.address, list), 1);
    this.#byPod.delete(name);
    if (page.addresses.length + page.notReadyAddresses.length === 0) this.#pages.delete(portSetKey(entry.ports));
  }
}

/** The index of the first entry that does not come before `address`. */
function placeOf(address: EndpointAddress, list: readonly EndpointAddress[]): number {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (addressOrder(list[middle] ?? address, address) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
