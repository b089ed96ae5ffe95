import type { Api } from '../route.ts'
import { createDoorkeeper } from './doorkeeper.ts'
import { addOidcRoutes } from './oidc.ts'
import { addPasskeyRoutes } from './passkeys.ts'
import { addSignInRoutes } from './sign-in.ts'

export async function addRoutes(api: Api): Promise<void> {
  const doorkeeper = await createDoorkeeper(api)
  addSignInRoutes(api, doorkeeper)
  addOidcRoutes(api, doorkeeper)
  addPasskeyRoutes(api)
}
