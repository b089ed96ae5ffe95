import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, describe, expect, test } from 'vitest'
import { callerTool, policyOf } from '../../test/support/policy.ts'
import { loadConfig, parseConfig } from './load.ts'
import { fillSecrets, loadSecrets } from './secrets.ts'

const folder = mkdtempSync(join(tmpdir(), 'yesonce-config-'))
afterAll(() => rmSync(folder, { recursive: true }))
function write(name, content) {
  writeFileSync(join(folder, name), content)
  return join(folder, name)
}

const SOUND = `people:
  dana: { roles: [support], manager: omar }
  omar: { roles: [finance] }
agents:
  bot: { owner: dana, tools: [pay] }
secrets:
  billing_key: { env: KEY, origins: ["HTTPS://Billing.example.com:443/"] }
tools:
  pay:
    http:
      method: POST
      url: https://billing.example.com/pay
      headers: { Authorization: "Bearer secret:billing_key" }
    approval: before_call
    reason: Moves money.
    approvers: { role: finance }
    expires_in: 15m
`

describe('a mistake names its line, its cause and the fix', () => {
  test.each([
    ['approvers:', 'aprovers:', /^f:16:5: tools.pay.aprovers: Unknown key. Did you mean "approvers"\?$/],
    ['before_call', 'befor_call', /^f:14:5: .*"befor_call". Did you mean "before_call"\?$/],
    ['POST', 'post', /^f:11:7: .*Did you mean "POST"/],
    ['role: finance', 'role: finanse', /^f:16:18: .*Unknown role "finanse". Did you mean "finance"/],
    ['role: finance', 'rol: finance', /f:16:18: .*Did you mean "role"/],
    ['role: finance', 'person: Omar', /^f:16:18: .*Did you mean "omar"/],
    ['role: finance', 'person: constructor', /Unknown person "constructor"/],
    ['role: finance', 'role: finance, count: 2', /^f:16:5: .*cannot supply 2 people with the role finance/],
    ['{ role: finance }', '[{ role: finance }, { person: omar }]', /cannot supply/],
    ['{ role: finance }', '[{ role: finance, count: 0 }]', /approvers\[0\].count/],
    ['{ role: finance }', '[{ manager_of: requester }, { manager_of: requester }]', /List it once/],
    ['    reason: Moves money.\n', '', /^f:9:3: tools.pay.reason: Missing. Add "reason"/],
    ['    approval: before_call\n', '', /Missing. Add "approval": none, after_call, before_call, deny/],
    [
      '15m',
      '15m\n    undo: { tool: pay, arguments: { to: "{to}" } }',
      /^f:18:.*Write \{args.to\} or \{result.to\}/,
    ],
    ['15m', '15', /^f:17:5: .*duration such as/],
    ['15m', '0m', /above zero/],
    ['secret:billing_key', 'secret:biling_key', /^f:13:18: .*Did you mean "billing_key"/],
    ['owner: dana', 'owner: dona', /^f:5:10: .*Did you mean "dana"/],
    ['manager: omar', 'manager: dana', /own manager/],
    ['  bot:', '  Omar:', /taken by people.omar/],
    ['  bot:', '  yesonce:', /taken by the gateway/],
    ['  bot:', '  __proto__:', /reserved/],
    ['  bot:', '  my bot:', /^f:5:3: .*Expected a name/],
    [
      'tools:\n',
      'tools:\n  pay: { caller: true, approval: none, reason: x }\n',
      /^f:10:3: .*"pay" is already on line 9/,
    ],
    ['tools:\n', 'tools:\n  b: { approval: none, reason: x }\n', /no kind/],
    ['tools:\n', 'tools:\n  b: { ask: true, approval: none, reason: a, b c }\n', /contains a comma/],
    [
      'tools:\n',
      'servers: { files: { command: x } }\ntools:\n  file__*: { approval: deny, reason: x }\n',
      /Did you mean "files"/,
    ],
    [
      'tools:\n',
      'servers: { files: { command: x, env: { A: "secret:none" } } }\ntools:\n',
      /^f:8:\d+: .*Unknown secret "none"/,
    ],
    ['    http:', '    caller: true\n    http:', /one kind/],
    ['  pay:', '  pay*:', /pattern cannot be of kind http/],
    ['billing.example.com/pay', '{host}/pay', /fixed host/],
    ['billing.example.com/pay', 'billing.example.com{path}', /fixed host/],
    [':443/"', '/v1"', /without a path/],
    ['env: KEY', 'env: KEY, file: key', /either env or file/],
    ['[pay]', '[*]', /quotes/],
    ['Moves money.', '! money', /quotes/],
    ['    approval', '\tapproval', /^f:14:1: .*spaces/m],
    ['method: POST', 'method: POST\n      body: { id: 1234567890123456789 }', /^f:12:19: .*Put it in quotes/],
    ['method: POST', 'method: POST\n      body: { zip: 01234 }', /01234 would be read as 1234/],
    ['method: POST', 'method: POST\n      body: &a { b: *a }', /cannot contain itself/],
    ['approval: before', 'approval:\u00A0before', /^f:14:13: .*no-break space/m],
    ['people:', 'listen: 7400\npeople:', /host and a port/],
    ['people:', 'database: mysql://db\npeople:', /postgres:\/\//],
    ['agents:', '---\nagents:', /several documents/],
    [SOUND, '', /yesonce init/],
  ])('%#: %j as %j', (right, wrong, message) => {
    expect(() => parseConfig(SOUND.replace(right, wrong), 'f')).toThrow(message)
  })

  test('problems are listed together, in the order of the file', () => {
    const text = SOUND.replace('role: finance', 'role: x').replace('owner: dana', 'owner: y')
    expect(() => parseConfig(text, 'f')).toThrow(/^f:5:.*\nf:16:/)
  })

  test('two people cannot share an address', () => {
    const people = { dana: { email: 'a@example.com' }, omar: { email: 'A@example.com' } }
    expect(() => policyOf({ people })).toThrow(/vote twice/)
  })

  test('aliases cannot expand without end', () => {
    const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`)
    expect(() => parseConfig(`a0: &a0 [x]\n${levels.join('\n')}`, 'f')).toThrow(/alias/)
  })
})

describe('a sound file', () => {
  test('gets its defaults, with paths beside it', () => {
    const loaded = loadConfig(write('sound.yaml', SOUND))
    expect(loaded).toMatchObject({
      listen: { host: '127.0.0.1', port: 7400 },
      publicUrl: 'http://localhost:7400',
    })
    expect(loaded.config.database).toBe(join(folder, 'data/yesonce.db'))
    expect(loaded.config.secrets.billing_key.origins).toEqual(['https://billing.example.com'])
    expect(loaded.config.tools.constructor).toBeUndefined()
    expect(parseConfig('listen: "[::1]:80"\ntools:\n', 'f').listen).toEqual({ host: '::1', port: 80 })
  })

  test('has one version however it is saved', () => {
    const versions = [
      SOUND,
      `\uFEFF${SOUND.replaceAll('\n', '\r\n')}`,
      `# note\n${SOUND}`.replaceAll('\n', '\r'),
      `# note\nlisten: 0.0.0.0:1\n${SOUND}`,
    ].map((text) => loadConfig(write('saved.yaml', text)).policyVersion)
    expect(new Set(versions).size).toBe(1)
    expect(() => loadConfig(write('wide.yaml', Buffer.from(`\uFEFF${SOUND}`, 'utf16le')))).toThrow(
      /Save it as UTF-8/,
    )
    expect(() => loadConfig(join(folder, 'absent.yaml'))).toThrow(/yesonce init/)
  })

  test('may share settings through anchors', () => {
    const text =
      'tools:\n  a: &safe { caller: true, approval: none, reason: x }\n  b: { <<: *safe, approval: deny }'
    expect(parseConfig(text, 'f').config.tools.b).toMatchObject({ caller: true, approval: 'deny' })
  })

  test('is stored without literal credentials, which still change its version', () => {
    const withKey = (key) =>
      policyOf({
        servers: {
          a: {
            command: 'x',
            args: [`postgres://u:${key}@db`, '--token', key, `--api-key=${key}`],
            env: { A: key },
          },
          b: { url: 'https://billing.example.com/mcp', headers: { 'X-A': `secret:billing_key ${key}` } },
        },
        tools: {
          pay: {
            ...callerTool('none'),
            caller: undefined,
            http: {
              method: 'POST',
              url: `https://billing.example.com/pay?api_key=${key}`,
              headers: { 'X-B': 'Bearer secret:billing_key', 'X-A': key },
              auth: { username: key, password: key },
              body: { client_secret: key, currency: 'EUR' },
            },
          },
        },
      }).loaded
    const [one, other] = [withKey('hunter2'), withKey('hunter3')]
    expect(one.policyDocument).not.toContain('hunter')
    expect(JSON.parse(one.policyDocument).tools.pay.http).toMatchObject({
      headers: { 'X-B': 'Bearer secret:billing_key' },
      body: { currency: 'EUR' },
    })
    expect(one.policyVersion).not.toBe(other.policyVersion)
  })
})

describe('secrets', () => {
  const loaded = loadConfig(write('secrets.yaml', 'secrets:\n  a: { env: A }\n  b-c: { file: key.txt }\n'))

  test('come from the environment and from files', () => {
    write('key.txt', '\uFEFFfrom file\r\n')
    const secrets = loadSecrets(loaded, { A: '$& secret:b-c' })
    expect(fillSecrets('secret:a, secret:b-c. client_secret:a', secrets)).toBe(
      '$& secret:b-c, from file. client_secret:a',
    )
  })

  test('are all named when missing or empty', () => {
    write('key.txt', '\n')
    expect(() => loadSecrets(loaded, {})).toThrow(/:2:3: .* A is not set.*\n.*:3:3: .*key.txt is empty/)
  })
})
