import { useEffect } from 'react'

const STEPS: Record<string, number> = { j: 1, k: -1 }

/** J and K open the next and the previous request. No key decides anything. */
export function useListKeys(): void {
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      const step = STEPS[event.key]
      if (!step || event.ctrlKey || event.metaKey || event.altKey) return
      if ((event.target as Element).closest('input:not([type=checkbox]), textarea, select, dialog')) return
      const links = [...document.querySelectorAll<HTMLElement>('.request-row a')]
      const link = links[links.findIndex((one) => one.ariaCurrent === 'page') + step]
      link?.focus()
      link?.click()
    }
    addEventListener('keydown', onKey)
    return () => removeEventListener('keydown', onKey)
  }, [])
}
