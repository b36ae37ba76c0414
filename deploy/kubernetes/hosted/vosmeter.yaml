tokens: /etc/vosmeter/tokens/tokens.txt
datasets:
  val:
    path: /data/val
