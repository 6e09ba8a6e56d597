-- What has been done on an origin in a workspace, and bears on later sign-ins there.
CREATE TABLE traces (
  workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
  origin TEXT NOT NULL,
  account TEXT NOT NULL, -- the id of one that was used, or empty for an agent's script
  PRIMARY KEY (workspace, origin, account)
) STRICT;
