"""What any study is: its config, design, questions, money, draws and columns."""
