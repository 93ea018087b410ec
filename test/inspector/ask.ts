import { once } from 'node:events';
import { request } from 'node:http';

/** Unlike `fetch`, it sends any Host header. Of an event stream it reads the first frame. */
export async function ask(url: string, headers: Record<string, string> = {}, method = 'GET', body?: string) {
  const [response] = await once(request(url, { method, headers, agent: false }).end(body), 'response');
  let text = '';
  for await (const chunk of response.setEncoding('utf8')) {
    text += chunk;
    if (response.headers['content-type'] === 'text/event-stream' && text.includes('\n\n')) break;
  }
  return { status: response.statusCode, headers: response.headers, text };
}
