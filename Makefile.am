ACLOCAL_AMFLAGS = -I build-aux/m4

# Scores must not depend on the instruction set, so multiplications and additions stay apart.
AM_CPPFLAGS = -D_GNU_SOURCE -include config.h -I$(srcdir)/src $(DEPENDENCY_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	-Wno-psabi -fvisibility=hidden -ffp-contract=off $(OPENMP_CFLAGS)
AM_CXXFLAGS = -std=c++17 -Wall -Wextra -fvisibility=hidden

# The engine, with its internal symbols, which the unit tests link too.
noinst_LTLIBRARIES = libengine.la
libengine_la_LIBADD = $(DEPENDENCY_LIBS)
libengine_la_LDFLAGS = $(OPENMP_CFLAGS)
libengine_la_SOURCES = \
	src/base/binding.c src/base/binding.h src/base/bits.c src/base/bits.h src/base/buffer.c \
	src/base/buffer.h src/base/bytes.h src/base/cpu.h src/base/error.c src/base/error.h \
	src/base/file.c src/base/file.h src/base/hash.c src/base/hash.h src/base/interner.c \
	src/base/interner.h src/base/lanes.h src/base/quoting.h src/base/record.c src/base/record.h \
	src/base/sort.c src/base/sort.h \
	src/text/characters.c src/text/characters.h src/text/charset.c src/text/charset.h \
	src/text/collation.c src/text/collation.h src/text/fields.c src/text/fields.h src/text/fold.c \
	src/text/fold.h src/text/function_words.c src/text/function_words.h src/text/isbn.c \
	src/text/isbn.h src/text/normal_form.c src/text/normal_form.h src/text/quantity.c \
	src/text/quantity.h src/text/sentence.c src/text/sentence.h src/text/spelling.c \
	src/text/spelling.h src/text/stemmer.c src/text/stemmer.h src/text/tokenizer.c \
	src/text/tokenizer.h src/text/words.c src/text/words.h \
	src/team/cluster.c src/team/cluster.h src/team/crew.c src/team/crew.h src/team/funnel.c \
	src/team/funnel.h src/team/mail.c src/team/mail.h src/team/pinning.c src/team/pinning.h \
	src/team/rings.c src/team/team.c src/team/team.h src/team/transport.h \
	src/store/copy.c src/store/copy.h src/store/families.c src/store/home.c src/store/home.h \
	src/store/logs.c src/store/logs.h src/store/part.c src/store/part.h src/store/part_writer.c \
	src/store/part_writer.h src/store/rocks.h src/store/store.c src/store/store.h \
	src/placement/cuts.c src/placement/hashing.h src/placement/placement.c \
	src/placement/placement.h src/placement/strategies.c \
	src/classes/arrange.c src/classes/arrange.h src/classes/tree.c src/classes/tree.h \
	src/forecast/cost_model.c src/forecast/cost_model.h src/forecast/markov.c \
	src/forecast/markov.h src/forecast/pace.c src/forecast/pace.h \
	src/index/catalog.c src/index/catalog.h src/index/columns.c src/index/columns.h \
	src/index/cursor.c src/index/cursor.h src/index/dictionary.c src/index/dictionary.h \
	src/index/indexer.c src/index/indexer.h src/index/inversion.c src/index/inversion.h \
	src/index/joint_commit.c src/index/joint_commit.h src/index/list_sets.c src/index/list_sets.h \
	src/index/manifest.c src/index/manifest.h src/index/merge.c src/index/merge.h \
	src/index/merge_policy.c src/index/merge_terms.c src/index/merge_terms.h src/index/numbers.c \
	src/index/positions.c src/index/positions.h src/index/postings.h src/index/postings_writer.c \
	src/index/postings_writer.h src/index/rows.c src/index/rows.h src/index/segment.c \
	src/index/segment.h src/index/segment_writer.c src/index/segment_writer.h src/index/snapshot.c \
	src/index/snapshot.h src/index/stem_groups.c src/index/stem_groups.h src/index/stored.c \
	src/index/stored.h src/index/strings.c src/index/sweep.c src/index/table.c src/index/table.h \
	src/index/term_stream.c src/index/term_stream.h src/index/term_table.c src/index/term_table.h \
	src/index/transaction.c src/index/transaction.h \
	src/xml/cutter.c src/xml/cutter.h src/xml/entities.c src/xml/entities.h src/xml/flow.h \
	src/xml/heading.c src/xml/heading.h src/xml/labeller.c src/xml/labeller.h src/xml/matrix.c \
	src/xml/matrix.h src/xml/names.c src/xml/names.h src/xml/outline.c src/xml/outline.h \
	src/xml/outline_writer.c src/xml/parser.c src/xml/parser.h \
	src/export/citations.c src/export/formats.c src/export/formats.h src/export/table_export.c \
	src/input/archive_reader.c src/input/bibtex.c src/input/bibtex.h src/input/bibtex_reader.c \
	src/input/catalogue_reader.c src/input/child.c src/input/child.h src/input/class_file.c \
	src/input/class_file.h src/input/columns.c src/input/columns.h src/input/content.c \
	src/input/content.h src/input/csv.c src/input/csv.h src/input/csv_reader.c \
	src/input/description.c src/input/description.h src/input/draft.c src/input/draft.h \
	src/input/dublin_core.c src/input/edits.c src/input/edits.h src/input/elements.c \
	src/input/elements.h src/input/enclosed.c src/input/enclosed.h src/input/epub_reader.c \
	src/input/feed.c src/input/feed.h src/input/formats.c src/input/formats.h \
	src/input/gzip_reader.c src/input/html_reader.c src/input/json.cpp src/input/json.h \
	src/input/json_reader.c src/input/json_values.c src/input/json_values.h \
	src/input/jsonl_reader.c src/input/lines.c src/input/lines.h src/input/marc.c src/input/marc.h \
	src/input/marc8.c src/input/marc8.h src/input/marc_reader.c src/input/markdown_reader.c \
	src/input/memory_reader.c src/input/mods.c src/input/mrk_reader.c src/input/office_reader.c \
	src/input/package.c src/input/package.h src/input/page.h src/input/pdf_reader.c \
	src/input/reader.h src/input/readers.h src/input/reading.c src/input/reading.h \
	src/input/rows.c src/input/rows.h src/input/schemas.h src/input/sequencefile_reader.c \
	src/input/spool.c src/input/spool.h src/input/tagged.h src/input/tagged_dialects.c \
	src/input/tagged_reader.c src/input/tex.c src/input/tex.h src/input/text_reader.c \
	src/input/trec_reader.c src/input/unknown_reader.c src/input/unpacker.c src/input/unpacker.h \
	src/input/walk.c src/input/walk.h src/input/warc_reader.c src/input/watch.c src/input/watch.h \
	src/input/xml_content.c src/input/xml_content.h src/input/xml_reader.c src/input/xml_records.c \
	src/load/absent.c src/load/batch.c src/load/batch.h src/load/census.c src/load/census.h \
	src/load/census_join.c src/load/collect_mail.c src/load/collect_stored.c src/load/collector.c \
	src/load/collector.h src/load/coordinator.c src/load/coordinator.h src/load/dealing.c \
	src/load/dealing.h src/load/filing.c src/load/history.c src/load/history.h \
	src/load/id_filter.c src/load/id_filter.h src/load/id_rules.c src/load/id_rules.h \
	src/load/ledger.c src/load/ledger.h src/load/load.c src/load/load.h src/load/meeting.c \
	src/load/meeting.h src/load/moves.c src/load/moves.h src/load/passes.c src/load/passes.h \
	src/load/pipeline.c src/load/pipeline.h src/load/placer.c src/load/placer.h \
	src/load/processor.c src/load/processor.h src/load/progress.c src/load/progress.h \
	src/load/resolve.c src/load/resolve.h src/load/round.c src/load/round.h src/load/sample.c \
	src/load/shards.c src/load/shards.h src/load/staging.c src/load/vanished.c \
	src/load/whereabouts.c src/load/whereabouts.h \
	src/query/all_scorer.c src/query/any_scorer.c src/query/best_blocks.c src/query/best_blocks.h \
	src/query/bm25.c src/query/bm25.h src/query/build_range.c src/query/build_words.c \
	src/query/builder.c src/query/builder.h src/query/explain.c src/query/explain.h \
	src/query/facets.c src/query/facets.h src/query/feedback.c src/query/feedback.h \
	src/query/filter.c src/query/filter.h src/query/gather.c src/query/gathered_scorer.c \
	src/query/grid.c src/query/grid.h src/query/lexing.h src/query/parse.c src/query/phrase.c \
	src/query/phrase.h src/query/phrase_scorer.c src/query/plan.c src/query/plan.h \
	src/query/prune.c src/query/query.h src/query/range_scorer.c src/query/rank.c src/query/rank.h \
	src/query/scorer.c src/query/scorer.h src/query/searcher.c src/query/searcher.h \
	src/query/similar.c src/query/similar.h src/query/slices.c src/query/slices.h \
	src/query/snippet.c src/query/snippet.h src/query/suggest.c src/query/suggest.h \
	src/query/survey.c src/query/survey.h src/query/top_hits.c src/query/top_hits.h \
	src/query/tree.c src/query/tree.h src/query/view.c src/query/view.h src/query/weights.c \
	src/query/word_scorer.c src/query/word_scorer.h \
	src/elements/atlas.c src/elements/atlas.h src/elements/bottom_up.c src/elements/clauses.c \
	src/elements/clauses.h src/elements/element_search.c src/elements/element_search.h \
	src/elements/idlist.c src/elements/lists.c src/elements/markup.c src/elements/matches.c \
	src/elements/matches.h src/elements/probe.c src/elements/probe.h src/elements/sight.c \
	src/elements/sight.h \
	src/library/answering.c src/library/answering.h src/library/check.c src/library/check.h \
	src/library/check_records.c src/library/check_shares.c src/library/check_terms.c \
	src/library/class_list.c src/library/classifying.c src/library/delete.c \
	src/library/exporting.c src/library/forecasting.c src/library/hits.c src/library/hits.h \
	src/library/info.c src/library/joint_hits.c src/library/joint_hits.h \
	src/library/joint_search.c src/library/joint_search.h src/library/library.c \
	src/library/library.h src/library/loading.c src/library/locate.c src/library/records.c \
	src/library/searching.c src/library/shares.c src/library/shares.h src/library/spread.h \
	src/library/upkeep.c src/library/words.c src/library/xml_hits.c src/library/xml_hits.h \
	src/library/xml_searching.c

lib_LTLIBRARIES = libpressmark.la
libpressmark_la_SOURCES =
libpressmark_la_LIBADD = libengine.la -lstdc++ -lm
libpressmark_la_LDFLAGS = -version-info 0:0:0 -no-undefined \
	-Wl,--version-script=$(srcdir)/src/libpressmark.sym
EXTRA_libpressmark_la_DEPENDENCIES = src/libpressmark.sym
include_HEADERS = src/pressmark.h
pkginclude_HEADERS = \
	src/pressmark/types.h src/pressmark/xml.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = src/pressmark.pc

# The command carries the engine in it, so it runs from the build folder and wherever it is copied.
bin_PROGRAMS = pressmark
pressmark_LDADD = libcommands.a libengine.la $(DEPENDENCY_LIBS) $(PROMPT_LIBS) -lstdc++
pressmark_SOURCES = src/cli/main.c
noinst_LIBRARIES = libcommands.a
libcommands_a_SOURCES = \
	src/cli/answers.c src/cli/answers.h src/cli/arguments.c src/cli/batch.c src/cli/classes.c \
	src/cli/cli.h src/cli/commands.c src/cli/edit.c src/cli/hit_formats.c src/cli/hit_formats.h \
	src/cli/hit_text.c src/cli/inspect.c src/cli/lines.c src/cli/lines.h src/cli/load.c \
	src/cli/load.h src/cli/load_report.c src/cli/load_report.h src/cli/opening.c src/cli/output.c \
	src/cli/output.h src/cli/records.c src/cli/search.c src/cli/sibling.c src/cli/upkeep.c \
	src/cli/word_index.c src/cli/xml.c

dist_man_MANS = doc/pressmark.1
dist_doc_DATA = \
	README.md doc/api.md doc/architecture.md doc/distribution.md doc/example.c doc/experiments.png \
	doc/format.md doc/formats.md doc/keeping.md doc/limits.md doc/loading.md doc/mpi.md \
	doc/performance.md doc/reliability.md doc/search.md doc/strategies.png doc/xml.md

command_tests = \
	tests/command/catalogues.sh tests/command/classes.sh tests/command/containers.sh \
	tests/command/distribution.sh tests/command/documents.sh tests/command/editing.sh \
	tests/command/exporting.sh tests/command/fields.sh tests/command/installing.sh \
	tests/command/limits.sh tests/command/reloading.sh tests/command/safety.sh \
	tests/command/searching.sh tests/command/sources.sh tests/command/tables.sh \
	tests/command/word_index.sh tests/command/words.sh tests/command/xml.sh
TESTS = $(command_tests)
TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export PRESSMARK='$(abs_builddir)/pressmark' BUILD_DIR='$(abs_builddir)' \
	SOURCE_DIR='$(abs_srcdir)' MAKE='$(MAKE)' CC='$(CC)' CFLAGS='$(CFLAGS)';

check_PROGRAMS =
if HAVE_CUNIT
check_PROGRAMS += tests/unit/run
TESTS += tests/unit/run
tests_unit_run_LDADD = libengine.la $(DEPENDENCY_LIBS) $(CUNIT_LIBS) -lstdc++
tests_unit_run_LDFLAGS = -Wl,--wrap=hwloc_get_cpubind,--wrap=hwloc_set_cpubind
tests_unit_run_SOURCES = \
	tests/unit/api_test.c tests/unit/base_test.c tests/unit/harness.c tests/unit/harness.h \
	tests/unit/id_rule_test.c tests/unit/input_test.c tests/unit/oracle.h \
	tests/unit/oracle_checks.c tests/unit/oracle_leaves.c tests/unit/oracle_queries.c \
	tests/unit/oracle_records.c tests/unit/pinning_test.c tests/unit/placement_test.c \
	tests/unit/postings_test.c tests/unit/query_test.c tests/unit/readers_test.c \
	tests/unit/search_test.c tests/unit/team_test.c tests/unit/text_test.c tests/unit/value_test.c \
	tests/unit/xml_test.c
else
check-local:
	@echo 'The unit tests need CUnit: apt-get install libcunit1-dev, and configure again.'; exit 1
endif

EXTRA_PROGRAMS = bench/time_edits bench/time_queries bench/try_boxes bench/try_loading bench/try_ranking
LDADD = libengine.la $(DEPENDENCY_LIBS) -lstdc++
CLEANFILES = $(EXTRA_PROGRAMS)

# The peers and the corpus are kept in BENCH_DIR, so only the first run fetches them.
BENCH_DIR = $(HOME)/.cache/pressmark-bench
bench_python = '$(BENCH_DIR)/tools/bin/python' -B
.PHONY: bench bench-peers bench-load bench-search bench-relevance bench-edits bench-distribution \
	bench-forecast bench-readers bench-scale check-reader-samples bench-xml check-xml-sets
bench:
	$(MAKE) bench-load
	$(MAKE) bench-search
	$(MAKE) bench-relevance
	$(MAKE) bench-scale
EXTRA_PROGRAMS += bench/time_commits bench/time_serial
bench_time_serial_LDFLAGS = -Wl,--wrap=GOMP_parallel -Wl,--wrap=pm_feed_next
bench-scale: pressmark bench/time_commits bench/time_serial bench/time_queries bench-peers
	$(bench_python) $(srcdir)/bench/scale.py . '$(BENCH_DIR)' $(BENCH_FLAGS)
bench-peers:
	$(srcdir)/bench/prepare '$(BENCH_DIR)'
bench-load: pressmark bench-peers
	$(bench_python) $(srcdir)/bench/load.py ./pressmark '$(BENCH_DIR)' $(BENCH_FLAGS)
bench-search: pressmark bench/time_queries bench-peers
	$(bench_python) $(srcdir)/bench/search.py . '$(BENCH_DIR)' $(BENCH_FLAGS)
bench-edits: pressmark bench/time_edits bench/time_queries bench-peers
	$(bench_python) $(srcdir)/bench/edits.py . '$(BENCH_DIR)' $(BENCH_FLAGS)
bench-distribution: pressmark bench/try_boxes bench/try_loading bench-peers
	$(bench_python) $(srcdir)/bench/distribution.py . '$(BENCH_DIR)' $(srcdir)/doc $(BENCH_FLAGS)
bench-forecast: pressmark bench/try_loading bench-peers
	$(bench_python) $(srcdir)/bench/forecast.py . '$(BENCH_DIR)' $(BENCH_FLAGS)
bench-readers: pressmark bench-peers
	$(srcdir)/bootstrap packages recollcmd xapian-omega idzebra-2.0 xz-utils bzip2
	$(bench_python) $(srcdir)/bench/readers.py ./pressmark '$(BENCH_DIR)' $(BENCH_FLAGS)
check-reader-samples: pressmark
	$(srcdir)/bootstrap packages yaz
	python3 -B $(srcdir)/bench/readers_samples.py ./pressmark
bench-xml: pressmark bench/time_queries bench-peers
	$(srcdir)/bootstrap packages basex zstd
	$(bench_python) $(srcdir)/bench/xml_search.py . '$(BENCH_DIR)' $(BENCH_FLAGS)
check-xml-sets: pressmark
	python3 -B $(srcdir)/bench/xml_sets.py ./pressmark
bench-relevance: pressmark bench/try_ranking
	python3 -B $(srcdir)/bench/relevance.py . $(BENCH_FLAGS)

EXTRA_DIST = \
	$(command_tests) tests/command/common.sh tests/command/excesses.py tests/command/samples.py \
	src/libpressmark.sym LICENSE CHANGELOG.md bootstrap ruff.toml \
	bench/LuceneEdit.java bench/LuceneLoad.java bench/LuceneSearch.java bench/basex/BaseXPeer.java \
	bench/bench.h bench/crawl_server.c bench/distribution.py bench/edits.py bench/forecast.py \
	bench/fts5_edit.c bench/fts5_load.c bench/fts5_search.c bench/load.py bench/make_corpus.py \
	bench/make_queries.py bench/prepare bench/readers.py bench/readers_inputs.py \
	bench/readers_samples.py bench/relevance.py bench/scale.py bench/search.py \
	bench/tantivy_load.py bench/time_commits.c bench/time_edits.c bench/time_queries.c \
	bench/time_serial.c bench/time_serving.c bench/try_boxes.c bench/try_extraction.c \
	bench/try_loading.c bench/try_ranking.c bench/xml_search.py bench/xml_sets.py \
	data/catalogue.jsonl data/notes/reading-room.txt data/notes/roof-garden.txt

include src/html/files.am
include src/archive/files.am
include src/pack/files.am
include src/crawl/files.am
include src/serve/files.am
include src/cluster/files.am
include src/completion/files.am
include tests/trials/files.am
include tests/fuzz/files.am
include tests/faults/files.am
