// Bundles the companion extension into dist/companion. Its pages take their libraries from the Desk's bundle.
import { copyFile, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { apart, bundle } from '../desk/build.mjs';

export async function buildCompanion(root) {
  const folder = join(root, 'dist', 'companion');
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await bundle(root, folder, { output: 'worker.js', entry: 'companion/worker.ts', plugins: [apart('./desk')] });
  await bundle(root, folder, { output: 'panel.js', entry: 'companion/panel.tsx', plugins: [apart('./desk')] });
  await bundle(root, folder, { output: 'panel.css', entry: 'companion/panel.css' });
  for (const file of ['manifest.json', 'panel.html', 'icon.png']) {
    await copyFile(join(root, 'companion', file), join(folder, file));
  }
}
