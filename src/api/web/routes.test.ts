import { afterAll, beforeAll, expect, test } from 'vitest'
import { TestGateway } from '../../../test/support/gateway.ts'

let gateway: TestGateway
beforeAll(async () => {
  gateway = await TestGateway.start({})
})
afterAll(() => gateway.stop())
const get = (path: string) => gateway.send(undefined, 'GET', path)

test.each(['/', '/sign-in', '/actions/act_1', '/audit/act_1', '/oversight/review'])(
  '%s is the app, which may load only its own files and cannot be framed',
  async (path) => {
    const { status, headers, text } = await get(path)
    expect(status).toBe(200)
    expect(text).toContain('<div id="root">')
    const policy = headers.get('content-security-policy')
    expect(policy).toMatch(
      /default-src 'none'.*script-src 'self';.*frame-ancestors 'none'.*require-trusted-types/,
    )
    expect(policy).not.toMatch(/unsafe|data:|https?:|\*/)
    expect(headers.get('x-frame-options')).toBe('DENY')
    expect(headers.get('referrer-policy')).toBe('no-referrer')
    expect(headers.get('cache-control')).toContain('max-age=0')
  },
)

test('every file that the page and the manifest name is served, and the script compressed and for good', async () => {
  const names = [...(await get('/')).text.matchAll(/(?:href|src)="([^"]+)"/g)].map(([, name]) => name)
  const icons = JSON.parse((await get('/manifest.webmanifest')).text).icons.map(({ src }) => src)
  for (const name of [...names, ...icons, '/sw.js']) expect((await get(name)).status, name).toBe(200)
  const { headers } = await get(names.find((name) => name.endsWith('.js')))
  expect(headers.get('content-type')).toContain('javascript')
  expect(headers.get('content-encoding')).toBe('gzip')
  expect(headers.get('cache-control')).toContain('immutable')
})

test.each([
  '/v1/nothing',
  '/assets/gone.js',
  '/assets/',
  '/assets/..%2F..%2Fyesonce.js',
  '/assets/a%00.js',
  '/yesonce.js',
])('%s is a problem document, not a page or a file', async (path) => {
  expect((await get(path)).body).toMatchObject({ status: 404, code: 'not_found' })
})
