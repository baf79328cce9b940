-- Format 1, as it was released. Never change this file; add one for each new format.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE conversations (
	number INTEGER NOT NULL,
	id VARCHAR NOT NULL,
	project VARCHAR NOT NULL,
	created_at DOUBLE NOT NULL,
	PRIMARY KEY (number),
	UNIQUE (id),
	FOREIGN KEY(project) REFERENCES projects (id) ON DELETE CASCADE
);
INSERT INTO "conversations" VALUES(1,'5d2716ff36b44a23b2c30b3bf4babee2','p',100.0);
CREATE TABLE frames (
	run VARCHAR NOT NULL,
	last_seq INTEGER NOT NULL,
	frames TEXT NOT NULL,
	PRIMARY KEY (run, last_seq),
	FOREIGN KEY(run) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "frames" VALUES('open',1,'[[1,0.25,"ollama/m","start",{"mode":"edit","queued":true}]]');
INSERT INTO "frames" VALUES('open',5,'[[2,0.5,"ollama/m","analyzing",{}],[3,0.75,"ollama/m","loading_files",{"files_requested":["a.js"],"total_bytes":20,"missing":["gone.js"],"excerpted":["big.js"],"left_out":[".env"],"chosen_by":"ranking"}],[4,1.0,"ollama/m","plan",{"steps":["Change a.js"]}],[5,1.25,"ollama/m","generate",{"attempt":1,"content":"\u00e9 \u2028 \u0000 \ud83d ''\"\\","thinking":"Hm."}]]');
CREATE TABLE projects (
	id VARCHAR NOT NULL,
	location JSON NOT NULL,
	PRIMARY KEY (id)
);
INSERT INTO "projects" VALUES('p','"demo"');
CREATE TABLE proposals (
	run VARCHAR NOT NULL,
	changes BLOB NOT NULL,
	PRIMARY KEY (run),
	FOREIGN KEY(run) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "proposals" VALUES('r',X'789CAB568A29353048B5548829353230B25000F10C0C80548A85718A827A8C524C8C9255B552526A5A7E51AA92555E694E8E8E52625A496A919295927EB9A3AD928E52516A5E626E6A4A7C5A517E2E5034492FAB58A956074223E9555282EB841883AA0F24565B0B0034132D76');
CREATE TABLE runs (
	number INTEGER NOT NULL,
	id VARCHAR NOT NULL,
	project VARCHAR NOT NULL,
	conversation VARCHAR NOT NULL,
	owner VARCHAR,
	status VARCHAR NOT NULL,
	model JSON NOT NULL,
	created_at DOUBLE NOT NULL,
	ended_at DOUBLE,
	request TEXT NOT NULL,
	answer TEXT,
	outcome TEXT,
	PRIMARY KEY (number),
	UNIQUE (id),
	FOREIGN KEY(project) REFERENCES projects (id) ON DELETE CASCADE,
	FOREIGN KEY(conversation) REFERENCES conversations (id) ON DELETE CASCADE
);
INSERT INTO "runs" VALUES(1,'r','p','5d2716ff36b44a23b2c30b3bf4babee2',NULL,'proposed','"ollama/m"',100.0,160.0,'{"message":"\u00e9 \u2028 \u0000 \ud83d ''\"\\","model":"ollama/m","mode":"edit","conversation":"5d2716ff36b44a23b2c30b3bf4babee2","files":["a.js"],"filters":{"include_modules":"a","exclude_modules":"b","include_types":"c","exclude_types":"d"},"review":true,"max_attempts":2}','{"content":"Here.","layer":"lookup","options":[{"label":"A","message":"a","mode":"ask"}],"results":[{"kind":"file","name":"a.js","project":"demo","path":"src/a.js","line":4}],"title":"T","opened":{"kind":"file","name":"a.js","project":"demo","path":"src/a.js","line":4}}','{"status":"proposed","validation":"passed","files_written":["a.js"],"files_deleted":["b.js"],"version":"v1","findings":[{"path":"a.js","line":3,"code":"undefined_name","message":"x is not defined","severity":"warning","related":["b.js"]}],"checks":[{"name":"page","status":"skipped","reason":"No browser."}],"error":{"code":"code","message":"Words."},"metrics":{"files_requested":["a.js"],"file_count":1,"total_bytes":20,"choosing_seconds":0.5,"tokens_saved":300,"attempts":2,"model_calls":3,"model_seconds":4.5,"reading_seconds":1.5,"writing_seconds":2.5,"checking_seconds":0.25},"prompt_tokens":11,"output_tokens":22}');
INSERT INTO "runs" VALUES(2,'open','p','5d2716ff36b44a23b2c30b3bf4babee2','owner','running','"ollama/m"',100.0,NULL,'{"message":"\u00e9 \u2028 \u0000 \ud83d ''\"\\","model":"ollama/m","mode":"edit","conversation":"5d2716ff36b44a23b2c30b3bf4babee2","files":["a.js"],"filters":{"include_modules":"a","exclude_modules":"b","include_types":"c","exclude_types":"d"},"review":true,"max_attempts":2}',NULL,NULL);
CREATE TABLE transcripts (
	run VARCHAR NOT NULL,
	frames BLOB NOT NULL,
	calls BLOB NOT NULL,
	PRIMARY KEY (run),
	FOREIGN KEY(run) REFERENCES runs (id) ON DELETE CASCADE
);
INSERT INTO "transcripts" VALUES('r',X'789CDD543D6FDB3010FD2B02972E8223CB4993682BBA64EA54A0831D0867F12233A64896A4ECB845FE7BEF48E5432E90A9532789C7778F8FEF8EB75E2FCB6A515F95C26A0D035C0CA21421828FA2FC2D062B513402A5A2A5F839E2885234D18FF87C5FAE6BCA9C2782017DFAA54C4FC98C5811E27A0ED1162401DA07A531F019E9A7F548EC2132FD5AC0E23188FB52441B41B7DB5324645357A5185408CC4E98DE1A9C60F8D4A17753EE56F55358E3436CED1839BA4073E058B7B3010D51D2AD3C983D93B1D0CB72B9A8663A9D06C3F248930B4CF17507A6C7226BE39C2BCA3933AE47831E227222C48883A3D39774AC35110DFD8BCD5855785B6CC6BAAA6F0A5E55157DE4CD4A169F3662B32196B853595923EE8645D2F799CE9A1FC5B6F1310EE28E80491623AF097966F901B49293AA0765D87EBED13C97FC52868ABD62B5A9EAA391487094AD818192C5802140CF5B4F850A85B1B19810DC337840AF221B7B046F520F088F1A5EEAF2E21BD500BB7D1690881BD2D1636EBB38D286087BE55C62F508C11A0A7DB3C5D6DB6340CF86F0456FCAFAAC641EA33FCDACAF19784BC0FABC4FC3113D43DF2A73871E176C039C68ABA146B5FBD151C0BAA8ACC982356C51D3E697991DC0AB6C1A843D9781B48451C79C44B5240BA68ABDDC7932DD79FB881D9F2F71B01CC83509BEBB98D5E59259A38A9A93BF2759C8CE37FF8C9FBD5A5664D6DCABCE0E4E63EE9ED70A11ADA39724DFBA4BA5323908399A5FF5913A82EC7DFFA6F38644A67CD718C4833E6492C33211FC0F8D4AC3C97BEBB94A93D8F4792FF187F532109663D1AB2E30F883A1C85B6D67479347CB5F3392469CE521D906A4E696144D533ADA3D9AD0063830DDAA22E4F44C382FF7AF6E3BD03A246FF3FA95E39239E89272C69C86121779164D1D94CC3B93515F3DA78EA443DBAC8728E80E34A4DDF816AAE9D9DEFF0150D52288',X'789C5D8DCD0A833010845F45F6D24B909822589FA0E75E8D4868162B6AB2E48752C477EFDA4B4B4F33FBCD32D36D4039908F082DD0621C08583146336284B6DB20F8E58872C4C0D1DDBB842E31D0594ABC143A2BA99AE2B8A464B1CDD916270D5AC3DE0B0848CB8BBF6F1F15901E939B273732BAAE25030A7EA534243FA3E3C14A80CF89F29728011179D6B297657D541ACB0DC30F558C9F614A7FB852F5DEBF01F7EF48D0');
CREATE INDEX ix_conversations_project ON conversations (project);
CREATE INDEX ix_runs_project ON runs (project);
CREATE INDEX ix_runs_conversation ON runs (conversation);
CREATE INDEX ix_runs_status ON runs (status);
COMMIT;
