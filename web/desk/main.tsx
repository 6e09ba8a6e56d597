// The Desk: the person's view of the daemon. See docs/desk.md.
import { effect } from '@preact/signals';
import { render } from 'preact';
import { signIn } from './link/websocket.ts';
import { App } from './shell/App.tsx';
import { startNotifying } from './state/notify.ts';
import { setting } from './state/settings.ts';
import { language } from './text/text.ts';

signIn();
effect(() => {
  document.documentElement.lang = language.value;
  document.documentElement.dataset.theme = setting('theme');
});
startNotifying();
render(<App />, document.body);
