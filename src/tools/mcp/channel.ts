/** A message past this is never held in memory, unless the result limit itself is larger. */
export const LARGEST_MESSAGE = 64 * 1024 * 1024

export interface Outbound {
  /** Absent for a notification or a response. */
  id?: number
  json: string
  /** For a channel over HTTP. */
  headers?: Record<string, string>
}

export interface Breakage {
  /** `unsent`: no byte left. `refused`: the server turned it away unread. `lost`: nobody knows. */
  kind: 'unsent' | 'refused' | 'lost'
  cause: string
}

export interface ChannelListener {
  message(json: string): void
  /** The request with this id will get no answer. */
  broke(id: number, breakage: Breakage): void
  /** The server is gone, or no longer knows us. */
  closed(cause: string): void
  /** Announcements may have been missed. */
  resumed(): void
}

/** Carries JSON-RPC text to one server and back. It never sends a message twice. */
export interface Channel {
  /** Resolves once the server has taken a notification, or could not. */
  notify(message: Outbound): Promise<void>
  request(message: Outbound & { id: number }): void
  /** Nobody waits for this request any longer. Says whether any of it had been sent. */
  abandon(id: number, answered: boolean): boolean
  /** Asks for announcements: with a request on the stateless revision, without one before it. */
  listen(message: Pick<Outbound, 'headers'> & { json?: string }): void
  close(): Promise<void>
}
