"""The command `medagent`. These modules parse flags and print, and import the rest only when it is used."""
