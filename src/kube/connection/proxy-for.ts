import { BlockList, isIP } from 'node:net';
import { type Address, addressOf } from './address-of.ts';
import { parseProxy } from './parse-proxy.ts';

/** The proxy that the environment sets for a server. As in kubectl, loopback is always reached directly. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): URL | undefined {
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const proxy = env[variable] || env[variable.toLowerCase()];
  const address = addressOf(server);
  if (!proxy || address.isLoopback) return undefined;
  const exemptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  return exemptions.some((rule) => exempts(rule.trim(), address)) ? undefined : parseProxy(proxy, variable);
}

function exempts(rule: string, { host, port }: Address): boolean {
  if (rule === '*') return true;
  const [network = '', bits] = rule.split('/');
  if (isIP(network)) return inNetwork(host, network, bits);

  const [, name = '', rulePort] = /^\[?(.*?)\]?(?::(\d+))?$/.exec(rule) ?? [];
  if (name === '' || (rulePort && Number(rulePort) !== port)) return false;
  if (isIP(name) || isIP(host)) return inNetwork(host, name);
  const suffix = name.replace(/^\*\./, '.');
  return suffix.startsWith('.') ? host.endsWith(suffix) : host === suffix || host.endsWith(`.${suffix}`);
}

function inNetwork(host: string, network: string, bits?: string): boolean {
  const version = isIP(network);
  if (version === 0 || version !== isIP(host)) return false;
  const [family, width] = version === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width)) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits ?? width), family);
  return list.check(host, family);
}
