-- Which client may sign in with which account, and where. The accounts themselves are in the vault.
CREATE TABLE account_grants (
  client TEXT NOT NULL REFERENCES clients ON DELETE CASCADE,
  workspace TEXT NOT NULL REFERENCES workspaces ON DELETE CASCADE,
  account TEXT NOT NULL,
  PRIMARY KEY (client, workspace, account)
) STRICT;

-- Not a foreign key, which would also drop them when a share is replaced by a narrower one.
CREATE TRIGGER unshare_accounts AFTER DELETE ON shares BEGIN
  DELETE FROM account_grants WHERE client = old.client AND workspace = old.workspace;
END;
