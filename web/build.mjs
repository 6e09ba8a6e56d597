// Bundles the page scripts into dist/, which package web embeds. Run by `go generate ./web`.
import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = dirname(fileURLToPath(import.meta.url));

const bundles = {
  'probe.js': 'probe/main.ts',
  'timers.js': 'probe/timers.ts',
  'serialise.js': 'probe/serialise.ts',
};

/** Returns the folders of the packages that a bundle's input files belong to. */
function packagesOf(inputs) {
  const folders = inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set(folders)].sort();
}

/** Returns a package's licence as a comment. It goes into the bundle, so that every binary carries it. */
async function notice(folder) {
  const read = (file) => readFile(join(root, folder, file), 'utf8');
  const { name, version } = JSON.parse(await read('package.json'));
  const file = (await readdir(join(root, folder))).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) {
    throw new Error(`${name} has no licence file, so it cannot be bundled`);
  }
  const text = (await read(file)).trim().replaceAll('\r\n', '\n').replaceAll('*/', '* /');
  return `/*! Includes ${name} ${version}:\n\n${text}\n*/\n`;
}

await mkdir(join(root, 'dist'), { recursive: true });
for (const [output, entry] of Object.entries(bundles)) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    banner: { js: `// Code generated from web/${entry} by go generate. DO NOT EDIT.` },
    bundle: true,
    format: 'iife',
    globalName: output === 'serialise.js' ? 'cohelm' : undefined,
    target: 'es2023',
    minify: true,
    metafile: true,
    write: false,
  });
  const notices = await Promise.all(packagesOf(Object.keys(metafile.inputs)).map(notice));
  await writeFile(join(root, 'dist', output), outputFiles[0].text + notices.join(''));
}
