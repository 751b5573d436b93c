// Builds dist/card.html: one page with its script and style inlined, whose Content Security Policy allows no other
// resource.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { build } from 'esbuild';
import { englishOnlyPlugin, collectLicences } from './bundling.ts';

const { outputFiles, metafile } = await build({
  entryPoints: ['lib/server/card/view/main.ts', 'lib/server/card/view/card.css'],
  outdir: 'dist',
  bundle: true,
  minify: true,
  write: false,
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
  plugins: [englishOnlyPlugin],
});
const [script = '', style = ''] = ['.js', '.css'].map(
  (extension) => outputFiles.find(({ path }) => path.endsWith(extension))?.text,
);
const toCspHash = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

fs.writeFileSync(
  'dist/card.html',
  `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${toCspHash(script)}; style-src ${toCspHash(style)}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Change</title>
<style>${style}</style>
</head>
<body><script>${script}</script></body>
</html>
`,
);
fs.appendFileSync('dist/THIRD-PARTY-LICENSES.txt', `\n\nIn card.html:\n\n${collectLicences(metafile)}`);
