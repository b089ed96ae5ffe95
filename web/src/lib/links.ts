import { withQuery } from '../api/client.ts'

export function actionLink(id: string): string {
  return `/actions/${encodeURIComponent(id)}`
}

/** An agent chooses its run ids, so they travel in the query, where no id can change the route. */
export function runLink(agent: string, id: string): string {
  return withQuery('/runs', { agent, run: id })
}

export function storyLink(actionId: string): string {
  return `/audit/${encodeURIComponent(actionId)}`
}
