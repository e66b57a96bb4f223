-- The columns of a Chroma store that the reader uses. Collection zoo has two
-- records, and its segment has seen the queue up to change 5.
CREATE TABLE databases (id PRIMARY KEY, name, tenant_id);
CREATE TABLE collections (id PRIMARY KEY, name, database_id);
CREATE TABLE segments (id PRIMARY KEY, scope, collection);
CREATE TABLE max_seq_id (segment_id PRIMARY KEY, seq_id);
CREATE TABLE embeddings (id INTEGER PRIMARY KEY, segment_id, embedding_id, UNIQUE (segment_id, embedding_id));
CREATE TABLE embedding_metadata (id, key, string_value, int_value, float_value, bool_value, PRIMARY KEY (id, key));
CREATE TABLE embeddings_queue (seq_id INTEGER PRIMARY KEY, operation, topic DEFAULT 'persistent://default/default/c1', id, metadata);

INSERT INTO databases VALUES ('d1', 'default_database', 'default_tenant'), ('d2', 'other', 'default_tenant');
INSERT INTO collections VALUES ('c1', 'zoo', 'd1'), ('c2', 'zoo', 'd2'), ('c3', 'farm', 'd2');
INSERT INTO segments VALUES ('s1', 'METADATA', 'c1'), ('v1', 'VECTOR', 'c1'), ('s2', 'METADATA', 'c2'), ('s3', 'METADATA', 'c3');
INSERT INTO max_seq_id VALUES ('s1', 5), ('v1', 1);
INSERT INTO embeddings VALUES (1, 's1', 'z'), (2, 's2', 'z'), (3, 's1', 'a'), (4, 's3', 'f');
INSERT INTO embedding_metadata VALUES
  (1, 'chroma:document', 'Otters swim.', NULL, NULL, NULL),
  (1, 'from_clapnq', NULL, NULL, NULL, 0),
  (1, 'doc_id', '7', NULL, NULL, NULL),
  (2, 'chroma:document', 'Of another database.', NULL, NULL, NULL),
  (3, 'chroma:document', 'Owls fly.', NULL, NULL, NULL),
  (3, 'n', NULL, 2, NULL, NULL),
  (3, 'x', NULL, NULL, 2.0, NULL),
  (4, 'chroma:document', 'Of another database.', NULL, NULL, NULL);
