-- No table changes. The number keeps earlier releases out: they would ignore the settings that
-- note a restore or a move to PostgreSQL, and cannot judge matches of engine version 3.
SELECT 1;
