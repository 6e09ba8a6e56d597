// Finds the licences that a bundle must carry.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** Returns the folders of the packages that a bundle's input files belong to. */
function packagesOf(inputs) {
  const folders = inputs.flatMap((path) => path.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []);
  return [...new Set(folders)].sort();
}

/** Returns a package's licence as a comment. It goes into the bundle, so that every binary carries it. */
async function notice(root, folder) {
  const read = (file) => readFile(join(root, folder, file), 'utf8');
  const { name, version } = JSON.parse(await read('package.json'));
  const file = (await readdir(join(root, folder))).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) {
    throw new Error(`${name} has no licence file, so it cannot be bundled`);
  }
  const text = (await read(file)).trim().replaceAll('\r\n', '\n').replaceAll('*/', '* /');
  return `/*! Includes ${name} ${version}:\n\n${text}\n*/\n`;
}

/** Returns the licences of the packages in an esbuild metafile, as comments. */
export async function notices(root, metafile) {
  const folders = packagesOf(Object.keys(metafile.inputs));
  return (await Promise.all(folders.map((folder) => notice(root, folder)))).join('');
}
