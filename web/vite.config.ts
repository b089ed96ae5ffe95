import { gzipSync } from 'node:zlib'
import react from '@vitejs/plugin-react'
import { defineConfig, type Plugin } from 'vite'

/** Compressed once here, so that the gateway spends nothing on it. */
const gzip: Plugin = {
  name: 'gzip',
  generateBundle: {
    order: 'post',
    handler(_options, bundle) {
      for (const [name, file] of Object.entries(bundle)) {
        if (!/\.(js|css)$/.test(name)) continue
        const source = gzipSync(file.type === 'chunk' ? file.code : file.source, { level: 9 })
        this.emitFile({ type: 'asset', fileName: `${name}.gz`, source })
      }
    },
  },
}

export default defineConfig({
  plugins: [react(), gzip],
  // The content security policy allows no data: URLs, so nothing may be inlined.
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    assetsInlineLimit: 0,
    license: { fileName: 'LICENSES.md' },
  },
})
