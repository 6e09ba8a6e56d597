// What the Desk and the frame say to each other. The Desk trusts nothing that the frame says.

export type Source = { kind: 'markdown'; text: string } | { kind: 'pdf'; bytes: Uint8Array };

export interface Look {
  theme: string;
  language: string;
  zoom: number;
  words: Record<'diagram' | 'picture' | 'page', string>;
}

export const libraries = ['markdown', 'mermaid', 'pdf', 'pdf-worker', 'pdf-data'] as const;
export type Library = (typeof libraries)[number];

export type Want = { library: Library } | { picture: string };

export type KeyPress = Pick<KeyboardEvent, 'code' | 'altKey' | 'shiftKey' | 'ctrlKey' | 'metaKey'>;

export type Status = { is: 'drawn'; page?: number; pages?: number } | { is: 'failed'; locked?: boolean };

export type ToFrame = { source: Source; look: Look } | { look: Look } | { id: number; answer: Blob | undefined };

export type ToDesk = { id: number; want: Want } | { status: Status } | { link: string } | { key: KeyPress };
