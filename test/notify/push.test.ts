import { createDecipheriv, createECDH, createPublicKey, hkdfSync, randomBytes, verify } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { describe, expect, it, onTestFinished } from 'vitest'
import { delivered, gated, startGateway, startReceiver } from './support.ts'

const tools = { pay: gated({ approvers: { person: 'omar' } }) }

/** A browser and its push service, by RFC 8291 and RFC 8292. */
async function startDevice() {
  const keys = createECDH('prime256v1')
  const [p256dh, auth] = [keys.generateKeys(), randomBytes(16)]
  const decrypt = (body: Buffer) => {
    const [salt, sender, sealed] = [body.subarray(0, 16), body.subarray(21, 86), body.subarray(86)]
    const secret = hkdfSync(
      'sha256',
      keys.computeSecret(sender),
      auth,
      Buffer.concat([Buffer.from('WebPush: info\0'), p256dh, sender]),
      32,
    )
    const derive = (what: string, length: number) =>
      Buffer.from(hkdfSync('sha256', Buffer.from(secret), salt, `Content-Encoding: ${what}\0`, length))
    const cipher = createDecipheriv('aes-128-gcm', derive('aes128gcm', 16), derive('nonce', 12)).setAuthTag(
      sealed.subarray(-16),
    )
    return JSON.parse(
      Buffer.concat([cipher.update(sealed.subarray(0, -16)), cipher.final()])
        .subarray(0, -1)
        .toString(),
    )
  }
  const pushes = []
  const server = createServer(async (request, response) => {
    pushes.push({ headers: request.headers, payload: decrypt(await buffer(request)) })
    response.writeHead(device.status).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const origin = `http://127.0.0.1:${server.address().port}`
  const subscription = {
    endpoint: `${origin}/push/1`,
    expirationTime: null,
    keys: { p256dh: p256dh.toString('base64url'), auth: auth.toString('base64url') },
  }
  const device = { origin, subscription, pushes, status: 201 }
  return device
}

function isSignedBy(publicKey: string, authorization: string) {
  const [, signed, signature] = /^vapid t=(.+)\.([\w-]+), ?k=/.exec(authorization)
  const point = Buffer.from(publicKey, 'base64url')
  const [x, y] = [point.subarray(1, 33), point.subarray(33)].map((half) => half.toString('base64url'))
  const key = createPublicKey({ format: 'jwk', key: { kty: 'EC', crv: 'P-256', x, y } })
  return verify(
    'sha256',
    Buffer.from(signed),
    { key, dsaEncoding: 'ieee-p1363' },
    Buffer.from(signature, 'base64url'),
  )
}

describe('Web Push', () => {
  async function start() {
    const device = await startDevice()
    const phones = {
      push: { private_key: 'secret:push', contact: 'it@example.com', origins: [device.origin] },
    }
    const env = { PUSH: randomBytes(32).toString('base64') }
    return {
      device,
      test: await startGateway({ secrets: { push: { env: 'PUSH' } }, channels: { phones }, tools }, { env }),
    }
  }

  it('reaches a device, encrypted and signed, until the device is gone', async () => {
    const { device, test } = await start()
    const { body } = await test.post('omar', '/v1/push/subscribe', device.subscription)
    await test.post('dana', '/v1/push/unsubscribe', { endpoint: device.subscription.endpoint })
    const path = `/actions/${(await test.propose('pay', { order: 1 })).action_id}`
    await delivered(test)
    const [{ headers, payload }] = device.pushes
    expect(payload).toEqual({ title: 'Approval needed', body: 'Pay order 1', path, tag: path })
    expect(isSignedBy(body.public_key, headers.authorization)).toBe(true)
    expect(Number(headers.ttl)).toBeLessThanOrEqual(900)

    device.status = 410
    await test.propose('pay', { order: 2 })
    await delivered(test)
    expect((await test.get('omar', '/v1/push')).body.endpoints).toEqual([])
  })

  it('refuses an endpoint that is no push service, and keys that are none', async () => {
    const { device, test } = await start()
    const other = await startReceiver()
    const { keys } = device.subscription
    for (const change of [
      { endpoint: `${other.origin}/` },
      { keys: { ...keys, p256dh: 'abc' } },
      { keys: { ...keys, auth: '' } },
    ]) {
      expect(
        (await test.post('omar', '/v1/push/subscribe', { ...device.subscription, ...change })).status,
      ).toBe(400)
    }
    expect((await test.get('omar', '/v1/push')).body.endpoints).toEqual([])
  })

  it('keeps ten devices for a person', async () => {
    const { device, test } = await start()
    for (let index = 0; index < 12; index++)
      await test.post('omar', '/v1/push/subscribe', {
        ...device.subscription,
        endpoint: `${device.origin}/${index}`,
      })
    expect((await test.get('omar', '/v1/push')).body.endpoints).toHaveLength(10)
  })
})
