// Carries the panels' requests to the daemon. Only the extension's own pages can connect.
import { call, subscribe } from '../desk/link/socket.ts';
import type { Request, Result } from '../desk/link/types.ts';

export function relayPanels(): void {
  chrome.runtime.onConnect.addListener((port) => {
    const open = new Map<number, () => void>();
    let connected = true;
    port.onMessage.addListener(({ id, args = {}, ...request }: Request) => {
      const answer = (result: Result) => connected && port.postMessage({ id, result });
      if (request.call) call(request.call, args).then(answer);
      else if (request.subscribe) open.set(id, subscribe(request.subscribe, args, answer));
      else {
        open.get(id)?.();
        open.delete(id);
      }
    });
    port.onDisconnect.addListener(() => {
      connected = false;
      for (const cancel of open.values()) cancel();
    });
  });
}
