import type { Logger } from 'pino'
import { loadSecrets } from '../config/secrets.ts'
import { GATEWAY } from '../core/people.ts'
import { loadPolicy } from '../policy/load.ts'
import { savePolicy } from '../store/policies.ts'
import { scrubberOf } from '../tools/scrub.ts'
import { openToolbox } from '../tools/toolbox.ts'
import type { Gateway, Setup } from './gateway.ts'
import { retireDeparted } from './identity/owners.ts'
import { ACTIVE_POLICY } from './settings.ts'

export async function loadSetup(
  file: string,
  log: Logger,
  env: NodeJS.ProcessEnv,
  previous?: Setup,
): Promise<Setup> {
  const { loaded, policy } = loadPolicy(file)
  const fixed = ({ config }: Setup['loaded']): string =>
    JSON.stringify([config.listen, config.database, config.limits.request_bytes])
  if (previous && fixed(previous.loaded) !== fixed(loaded)) {
    throw new Error('listen, database and limits.request_bytes change only with a restart.')
  }
  const secrets = loadSecrets(loaded, env)
  const toolbox = await openToolbox(loaded, secrets, { log, ...(previous && { previous: previous.toolbox }) })
  return { loaded, policy, secrets, toolbox, scrubJson: scrubberOf(secrets) }
}

/** Makes `setup` this node's, and its policy the active one for every node. On failure the old one stays. */
export async function activate(gateway: Gateway, setup: Setup): Promise<void> {
  const { loaded, policy, secrets, toolbox, scrubJson } = gateway
  const { policyVersion, policyDocument } = setup.loaded
  const activation = gateway.store.write(async (tx) => {
    const previous = tx.settings.values.get(ACTIVE_POLICY) ?? null
    if (previous !== policyVersion) {
      await savePolicy(await tx.sql(), policyVersion, policyDocument, tx.now)
      tx.putSetting(ACTIVE_POLICY, policyVersion)
    }
    tx.log({ type: 'policy.loaded', actor: GATEWAY, facts: { policy_version: policyVersion, previous } })
    await retireDeparted(tx, setup.loaded.config)
    // At once, so that the commands behind this one in the batch already judge by it.
    Object.assign(gateway, setup)
  })
  gateway.reloading = activation.catch(() =>
    Object.assign(gateway, { loaded, policy, secrets, toolbox, scrubJson }),
  )
  await gateway.reloading
  gateway.reloading = undefined
  await activation
}

export async function reload(gateway: Gateway, env: NodeJS.ProcessEnv): Promise<void> {
  const previous = gateway.toolbox
  const setup = await loadSetup(gateway.loaded.file, gateway.log, env, gateway)
  try {
    await activate(gateway, setup)
  } finally {
    const unused = gateway.toolbox === previous ? setup.toolbox : previous
    // A dispatch that was committed under the old policy still needs its tool.
    void Promise.all(gateway.sending).then(() => unused.close())
  }
  gateway.events.dispatchEvent(new Event('reload'))
}
