-- The folders on servers that the person has added. A password is in the vault.
CREATE TABLE remote_folders (
  name TEXT PRIMARY KEY,
  url TEXT NOT NULL,
  auth TEXT NOT NULL, -- password, key, agent or anonymous
  key_file TEXT NOT NULL,
  agent_socket TEXT NOT NULL,
  fingerprint TEXT NOT NULL -- of the confirmed host key or certificate; empty where the system's trust decides, and for plain FTP
) STRICT;
