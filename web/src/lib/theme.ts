export const THEMES = { system: 'System', light: 'Light', dark: 'Dark' }
export type Theme = keyof typeof THEMES

export function savedTheme(): Theme {
  const saved = localStorage.getItem('theme')
  return saved === 'light' || saved === 'dark' ? saved : 'system'
}

export function applyTheme(theme: Theme): void {
  localStorage.setItem('theme', theme)
  document.documentElement.dataset.theme = theme
}
