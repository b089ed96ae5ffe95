/** Something that happened, on its way to becoming an audit entry. Values must survive `stringify`. */
export interface AuditEvent {
  type: string
  actor: string
  action_id?: string | undefined
  /** Kept for ever, in the leaf. Never what an agent or a person wrote. */
  facts?: Record<string, unknown> | undefined
  /** Arguments, evidence, messages, results. The leaf holds only a salted hash, so this can be erased. */
  content?: Record<string, unknown> | undefined
}
