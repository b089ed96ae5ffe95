import type { IncomingHttpHeaders } from 'node:http'
import type { Fetch } from '../../client/src/transport.ts'

type Answer = Awaited<ReturnType<Fetch>> & { headers: IncomingHttpHeaders }

/** The global `fetch` takes longer to load than Node takes to start. This one follows no redirect. */
export const plainFetch = (
  url: string,
  { method, headers, body, signal }: Parameters<Fetch>[1],
): Promise<Answer> =>
  new Promise((resolve, reject) => {
    const { request } = url.startsWith('https:')
      ? process.getBuiltinModule('node:https')
      : process.getBuiltinModule('node:http')
    request(url, { method, headers, signal }, (response) => {
      let text = ''
      response
        .setEncoding('utf8')
        .on('data', (chunk: string) => {
          text += chunk
        })
        .on('error', reject)
        .on('end', () =>
          resolve({
            status: response.statusCode as number,
            headers: response.headers,
            text: async () => text,
          }),
        )
    })
      .on('error', reject)
      .end(body)
  })
