<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="lagdrill.demo" tests="5" failures="0" errors="0" skipped="0" time="43">
  <testcase classname="lagdrill.demo" name="verdict"><system-out>caught up from a lag of 200k in 21.3s, within the budget of 1m30s, and the audit is clean</system-out></testcase>
  <testcase classname="lagdrill.demo" name="recovery within 1m30s"><system-out>21.3s (analytics)</system-out></testcase>
  <testcase classname="lagdrill.demo" name="a clean audit"><system-out>no findings</system-out></testcase>
  <testcase classname="lagdrill.demo" name="breaker.opens == 0"><system-out>0</system-out></testcase>
  <testcase classname="lagdrill.demo" name="rebalances == 0"><system-out>0</system-out></testcase>
</testsuite>
