import type { Api } from '../route.ts'

export async function addRoutes(_api: Api): Promise<void> {}
