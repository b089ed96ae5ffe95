import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import fastifyStatic from '@fastify/static'
import { YesonceError } from '../../contract/errors.ts'
import type { Api } from '../route.ts'

/** The built inbox lies beside the built gateway. */
const ROOT = fileURLToPath(
  new URL(import.meta.url.endsWith('.ts') ? '../../../dist/web' : './web', import.meta.url),
)

/** Every address that the app itself routes. Any other stays a 404 that a program can read. */
const PAGES = [
  '/',
  '/actions/:id',
  '/review',
  '/runs',
  '/tools',
  '/controls',
  '/oversight',
  '/oversight/*',
  '/audit',
  '/audit/:id',
  '/account',
  '/sign-in',
]
const FILES = ['icon.svg', 'icon-192.png', 'icon-512.png', 'manifest.webmanifest', 'sw.js']

const POLICY = [
  "default-src 'none'",
  ...['script', 'style', 'img', 'font', 'connect', 'manifest', 'worker'].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  // No script, ours or a library's, can turn a string into markup.
  "require-trusted-types-for 'script'",
  'trusted-types service-worker',
]

const HEADERS = {
  'content-security-policy': POLICY.join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'x-frame-options': 'DENY',
}

export async function addRoutes(api: Api): Promise<void> {
  // A scope of its own keeps these hooks off the gate's routes.
  await api.app.register(async (app) => {
    app.addHook('onRequest', async (_request, reply) => {
      reply.headers(HEADERS)
    })
    if (!existsSync(join(ROOT, 'index.html'))) {
      for (const page of PAGES) {
        app.get(page, () => {
          throw new YesonceError(
            'unavailable',
            'The inbox is not built. Run `npm run build` and restart the gateway.',
          )
        })
      }
      return
    }
    await app.register(fastifyStatic, { root: ROOT, serve: false, preCompressed: true })
    for (const page of PAGES) app.get(page, (_request, reply) => reply.sendFile('index.html'))
    for (const file of FILES) app.get(`/${file}`, (_request, reply) => reply.sendFile(file))
    // An asset's name holds a hash of its content.
    app.get<{ Params: { name: string } }>('/assets/:name(^[\\w-][\\w.-]*$)', (request, reply) =>
      reply
        .header('vary', 'accept-encoding')
        .sendFile(`assets/${request.params.name}`, { maxAge: '1y', immutable: true }),
    )
  })
}
